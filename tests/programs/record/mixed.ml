(* Deep recursion, closures, exceptions, the GC and callbacks from C, each timed by the program itself. *)

external cpu_ns : unit -> int = "truth_cpu_ns"
external tell : string -> int -> unit = "truth_tell"
external call_back : (unit -> unit) -> unit = "call_back"

exception Found of int

let[@inline never] rec descend n = if n = 0 then 0 else 1 + descend (n - 1)
let[@inline never] recursion () = for _ = 1 to 10 do ignore (Sys.opaque_identity (descend 20_000)) done

let[@inline never] closures () =
  let list = List.init 1000 Fun.id in
  for step = 1 to 50 do
    ignore (Sys.opaque_identity (List.map (fun x -> x + step) list))
  done

let[@inline never] rec search n = if n = 0 then raise (Found n) else 1 + search (n - 1)

let[@inline never] exceptions () =
  for _ = 1 to 5000 do
    (try ignore (search 3) with Found _ -> ());
    (try raise_notrace Exit with Exit -> ());
    try ignore (int_of_string "x") with Failure _ -> ()
  done

let kept = Array.make 50_000 []

let[@inline never] collector () =
  for index = 0 to 9_999 do
    kept.(Random.int 50_000) <- [ index; index; index ]
  done

let[@inline never] callbacks () =
  for _ = 1 to 2000 do
    call_back (fun () -> ignore (Sys.opaque_identity (compare (Some (sin (Random.float 1.))) (Some 0.5), descend 50)))
  done

let run parts =
  let totals = List.map (fun (name, part) -> (name, part, ref 0)) parts in
  while cpu_ns () < 3_000_000_000 do
    Printexc.record_backtrace (Random.bool ());
    totals
    |> List.iter (fun (_, part, total) ->
           let start = cpu_ns () in
           part ();
           total := !total + cpu_ns () - start)
  done;
  List.iter (fun (name, _, total) -> tell name !total) totals

let parts =
  [
    ("Mixed.recursion", recursion);
    ("Mixed.closures", closures);
    ("Mixed.exceptions", exceptions);
    ("Mixed.collector", collector);
    ("Mixed.callbacks", callbacks);
  ]
