(* Works under two effect handlers, in a second domain. *)

type _ Effect.t += Pause : unit Effect.t

let work () =
  while Sys.time () < 0.3 do
    for _ = 1 to 10_000 do () done;
    Effect.perform Pause
  done;
  0

let effc (type a) (request : a Effect.t) =
  match request with Pause -> Some (fun (k : (a, int) Effect.Deep.continuation) -> Effect.Deep.continue k ()) | _ -> None

let inner () = 1 + Effect.Deep.try_with work () { effc = (fun _ -> None) }
let outer () = 1 + Effect.Deep.try_with inner () { effc }
let () = ignore (Domain.join (Domain.spawn outer))
