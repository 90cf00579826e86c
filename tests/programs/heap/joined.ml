(* OCaml calls C, which calls malloc, and calls back into OCaml from under a deep recursion. *)

external through_c : (unit -> unit) -> unit = "through_c"

let used x = ignore (Sys.opaque_identity x)
let[@inline never] late () = used (Bytes.create 3990)

let[@inline never] inner () =
  for i = 1 to 100 do
    try
      late ();
      used (i, i)
    with Not_found -> ()
  done

let[@inline never] rec descend n =
  if n = 0 then (
    through_c inner;
    0)
  else 1 + descend (n - 1)

(* The compiler makes one allocation of these two. *)
let[@inline never] combined i =
  let pair = (i, i) in
  used (pair, i, i, i, i, i, i, i)

let () =
  for _ = 1 to 100 do
    used (descend (int_of_string Sys.argv.(1)));
    for i = 1 to 4000 do
      combined i
    done
  done
