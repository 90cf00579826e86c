(* Allocates in a child of fork, and in threads. *)

let used x = ignore (Sys.opaque_identity x)

let[@inline never] in_child n =
  for i = 1 to n do
    used (i, i)
  done

let[@inline never] in_thread n =
  for i = 1 to n do
    used (i, i);
    if i mod 10_000 = 0 then Thread.yield ()
  done

let () =
  if Unix.fork () = 0 then in_child 4_000_000
  else (
    used (Unix.wait ());
    List.iter Thread.join (List.init 4 (fun _ -> Thread.create in_thread 3_000_000));
    print_string "Family.in_child 96000000\nFamily.in_thread 288000000\n")
