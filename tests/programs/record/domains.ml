let[@inline never] in_domain () =
  let start = Mixed.cpu_ns () in
  for _ = 1 to 200 do Mixed.closures () done;
  Mixed.tell "Domains.in_domain" (Mixed.cpu_ns () - start)

let () = List.iter Domain.join (List.init 2 (fun _ -> Domain.spawn in_domain))
