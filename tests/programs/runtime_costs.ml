(* Spends its time in one part of the runtime, which the argument names. *)

let pairs = List.init 300 (fun i -> ((i, string_of_int i), i))

let[@inline never] lookup key = 1 + List.assoc key pairs

let[@inline never] digest key = 1 + Hashtbl.hash key

let cells = Array.make 1024 "a"

let[@inline never] store text =
  for i = 0 to 1023 do cells.(i) <- text done

let kept = Array.make 200_000 []

let[@inline never] retain i = kept.(i mod 200_000) <- [ i; i; i; i ]

let () =
  let key = (299, "299") in
  let step =
    match Sys.argv.(1) with
    | "compare" -> fun _ -> ignore (lookup key)
    | "hash" -> fun _ -> ignore (digest pairs)
    | "barrier" -> fun _ -> store Sys.argv.(0)
    | _ -> retain
  in
  let count = ref 0 in
  while Sys.time () < 0.4 do
    for _ = 1 to 1000 do incr count; step !count done
  done
