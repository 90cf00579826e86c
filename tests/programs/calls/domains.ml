(* Two domains at once, each on fibers whose stacks grow. *)
open Effect.Deep

type _ Effect.t += Tick : unit Effect.t

let[@inline never] rec climb n =
  if n = 0 then (Effect.perform Tick; []) else n :: climb (n - 1)

let[@inline never] run () =
  for _ = 1 to 200 do
    let handle (type a) : a Effect.t -> ((a, _) continuation -> _) option = function
      | Tick -> Some (fun k -> continue k ())
      | _ -> None
    in
    assert (List.length (try_with climb 4999 { effc = handle }) = 4999)
  done

let () =
  let other = Domain.spawn run in
  run ();
  Domain.join other;
  Printf.printf "Domains.run 2\nDomains.climb %d\ncaml_perform 400\n" (2 * 200 * 5000)
