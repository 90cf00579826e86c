(* Allocates before the first domain, in several domains, and under two effect handlers. *)

let used x = ignore (Sys.opaque_identity x)

let[@inline never] first n =
  for i = 1 to n do
    used (i, i)
  done

let[@inline never] in_domain n =
  let survivors = Array.make 1000 (0, 0) in
  for i = 1 to n do
    survivors.(i mod 1000) <- (i, i)
  done

let[@inline never] in_fiber n =
  for i = 1 to n do
    used (i, i)
  done

let[@inline never] rec descend depth = if depth = 0 then (in_fiber 10_000_000; 0) else 1 + descend (depth - 1)
let[@inline never] handled f = 1 + Effect.Deep.try_with f () { effc = (fun _ -> None) }

let () =
  first 1_000_000;
  let domains = List.init 3 (fun _ -> Domain.spawn (fun () -> in_domain 10_000_000)) in
  used (handled (fun () -> handled (fun () -> descend 100)));
  List.iter Domain.join domains;
  print_string "Domains.first 24000000\nDomains.in_domain 720000000\nDomains.in_fiber 240000000\n"
