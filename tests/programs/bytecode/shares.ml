(* Times its own parts, and writes their nanoseconds to the file "truth". It starts at the end of its input. *)

let used x = ignore (Sys.opaque_identity x)

let arithmetic n =
  let sum = ref 0 in
  for i = 1 to n do
    sum := !sum + (i * i mod 7)
  done;
  used !sum

let rec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
let calls n = for _ = 1 to n / 200 do used (fib 10) done

let allocating n =
  let cells = Array.make 1000 [] in
  for i = 1 to n / 2 do
    cells.(i mod 1000) <- [ i; i ]
  done

let primitives n =
  let text = String.make 4000 'x' in
  for _ = 1 to n / 500 do
    used (Digest.string text)
  done

let five a b c d e = a + b + c + d + e

(* Neither its handler nor the return address that it pushes early is a caller. *)
let handlers n =
  for i = 1 to n / 20 do
    try used (five i i i i (let sum = ref 0 in for j = 1 to 20 do sum := !sum + j done; !sum)) with Not_found -> ()
  done

let () =
  let truth = open_out "truth" in
  let part name f =
    let before = Sys.time () in
    f 1_000_000;
    Printf.fprintf truth "Shares.%s %.0f\n" name ((Sys.time () -. before) *. 1e9)
  in
  (try ignore (read_line ()) with End_of_file -> ());
  let deadline = Sys.time () +. float_of_string Sys.argv.(1) in
  while Sys.time () < deadline do
    part "arithmetic" arithmetic;
    part "calls" calls;
    part "allocating" allocating;
    part "primitives" primitives;
    part "handlers" handlers
  done;
  close_out truth
