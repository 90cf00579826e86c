(* Every thread ends up blocked in a function of its own, so that none holds the runtime's lock. *)

let lock = Mutex.create ()
let pause () = ignore (Unix.select [] [] [] 0.02)
let reads () = 1 + Unix.read (fst (Unix.pipe ())) (Bytes.create 1) 0 1
let locks () = Mutex.lock lock; 0
let sleeps () = Unix.sleep 600; 0
let rec descend n f = 1 + if n = 0 then f () else descend (n - 1) f

let announces () =
  pause ();
  close_out (open_out "ready");
  1 + sleeps ()

let () =
  Mutex.lock lock;
  ignore (Thread.create (descend 3000) locks);
  ignore (Thread.create announces ());
  ignore (descend 1 reads)
