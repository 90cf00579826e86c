(* The same parts, with effects added. *)

open Effect.Deep

type _ Effect.t += Next : int -> int Effect.t

let handle f =
  try_with f ()
    {
      effc =
        (fun (type a) (request : a Effect.t) ->
          match request with Next n -> Some (fun (k : (a, _) continuation) -> continue k (n + 1)) | _ -> None);
    }

let[@inline never] produce () =
  for n = 1 to 100 do
    ignore (Sys.opaque_identity (Mixed.descend (Effect.perform (Next n) mod 20), Array.make 10 n))
  done;
  (* This outgrows a new fiber's stack. *)
  ignore (Sys.opaque_identity (Mixed.descend 500))

let[@inline never] effects () =
  for _ = 1 to 100 do
    handle (fun () -> try_with produce () { effc = (fun _ -> None) })
  done

let () =
  close_out (open_out "ready");
  Mixed.run (("Fibers.effects", effects) :: Mixed.parts)
