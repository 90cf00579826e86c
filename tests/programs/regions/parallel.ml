let pairs () = for i = 1 to 1000 do ignore (Sys.opaque_identity (i, i)) done
let work () = for _ = 1 to 1000 do Dwell.region "pairs" pairs done

let () =
  let domains = List.init 3 (fun _ -> Domain.spawn work) in
  work ();
  List.iter Domain.join domains
