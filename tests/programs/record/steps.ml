(* Raises, calls to C and collections, to be checked at every instruction. *)

external stop : unit -> unit = "stop"

let[@inline never] rec descend n = if n = 0 then 0 else 1 + descend (n - 1)
let[@inline never] rec search n = if n = 0 then raise Not_found else 1 + search (n - 1)
let[@inline never] quietly n = if n = 0 then raise_notrace Exit else descend n
let cell = Sys.opaque_identity (ref [])

(* The collector is called from the end of the function, outside the rows of the `try`. *)
let[@inline never] allocates_in_try () =
  try
    for n = 1 to 1500 do
      ignore (Sys.opaque_identity (ref n))
    done
  with Exit -> ()

let exercise () =
  List.iter
    (fun backtraces ->
      Printexc.record_backtrace backtraces;
      (try ignore (search 3) with Not_found -> ());
      (try ignore (quietly 2 + quietly 0) with Exit -> ());
      try ignore (int_of_string "x") with Failure _ -> ())
    [ false; true ];
  cell := List.map (fun x -> sin (float x)) [ 1; 2; 3 ];
  ignore (Sys.opaque_identity (compare !cell [ 0.5 ], descend 10))

let run extra =
  Printexc.record_backtrace true;
  Gc.set { (Gc.get ()) with minor_heap_size = 4096 };
  allocates_in_try ();
  stop ();
  exercise ();
  allocates_in_try ();
  extra ();
  Gc.minor ();
  stop ()
