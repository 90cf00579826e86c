(* Works below a callback from C, and in C without the runtime's lock while another thread runs. *)

external through_c : (unit -> unit) -> unit = "through_c"
external unlocked : unit -> unit = "unlocked"

let inner () = for _ = 1 to 1_000_000 do () done
let outer () = through_c inner; unlocked (); ()
let rec descend n = if n = 0 then (outer (); 0) else 1 + descend (n - 1)
let beside () = while Sys.time () < 0.5 do for _ = 1 to 100_000 do () done; Thread.yield () done

let () =
  let thread = Thread.create beside () in
  while Sys.time () < 0.5 do
    ignore (descend 3000)
  done;
  Thread.join thread
