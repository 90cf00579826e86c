open Effect.Deep

type _ Effect.t += Ask : int Effect.t

let effc (type a) (request : a Effect.t) =
  match request with Ask -> Some (fun (k : (a, _) continuation) -> continue k 300) | _ -> None

let () =
  Steps.run (fun () ->
      let body () = ignore (Sys.opaque_identity (Steps.descend (Effect.perform Ask))); Steps.exercise () in
      try_with (fun () -> try_with body () { effc = (fun _ -> None) }) () { effc };
      try try_with (fun () -> raise Exit) () { effc } with Exit -> ())
