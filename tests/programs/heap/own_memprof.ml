(* Uses Gc.Memprof itself, and prints what it sees. *)

let[@inline never] before n =
  for i = 1 to n do
    ignore (Sys.opaque_identity (i, i))
  done

let () =
  before 1_000_000;
  if Sys.argv.(1) = "stop" then print_endline (try Gc.Memprof.stop (); "stopped" with Failure _ -> "not started");
  let words = ref 0 in
  let count (block : Gc.Memprof.allocation) =
    if block.size = 7 then words := !words + block.n_samples;
    None
  in
  ignore (Gc.Memprof.start ~sampling_rate:1. { Gc.Memprof.null_tracker with alloc_minor = count });
  for i = 1 to 1000 do
    ignore (Sys.opaque_identity (i, i, i, i, i, i, i))
  done;
  Gc.Memprof.stop ();
  Gc.full_major ();
  Printf.printf "%d words\n" !words
