(* 24 MB that stays, 48 MB that is dropped at the peak, and 240 MB that dies young. *)

let[@inline never] rec kept n list = if n = 0 then list else kept (n - 1) (n :: list)
let[@inline never] rec at_peak n list = if n = 0 then list else at_peak (n - 1) (n :: list)

let[@inline never] garbage n =
  for i = 1 to n do
    ignore (Sys.opaque_identity (i, i))
  done

let stays = ref []
let dropped = ref []

let () =
  stays := kept 1_000_000 [];
  dropped := at_peak 2_000_000 [];
  Gc.full_major ();
  dropped := [];
  garbage 10_000_000;
  Gc.full_major ();
  Gc.full_major ();
  assert (List.length !stays = 1_000_000)
