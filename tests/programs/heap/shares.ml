(* Allocates in several ways, and prints the bytes of each by the runtime's own count. Usage: shares CASE SCALE *)

let scale = int_of_string Sys.argv.(2)
let used x = ignore (Sys.opaque_identity x)

let[@inline never] small words =
  for i = 1 to words / 3 do
    used (i, i)
  done

let[@inline never] other_small words =
  for i = 1 to words / 4 do
    used (i, i, i)
  done

let[@inline never] large words =
  for i = 1 to words / 5000 do
    used (Array.make 4999 i)
  done

(* The runtime tells of these only at a later allocation, here in another function. *)
let[@inline never] late () = used (Bytes.create 3990)

let[@inline never] strings words =
  for _ = 1 to words / 500 do
    late ()
  done

let marshalled = Marshal.to_string (List.init 100 (fun i -> (i, i))) [ No_sharing ]

let[@inline never] unmarshal words =
  for _ = 1 to words / 600 do
    used (Marshal.from_string marshalled 0)
  done

let part name f words =
  let before = Gc.allocated_bytes () in
  f words;
  let after = Gc.allocated_bytes () in
  Printf.printf "Shares.%s %.0f\n" name (after -. before)

let () =
  match Sys.argv.(1) with
  | "mixed" ->
      for _ = 1 to 10 do
        part "small" small (5000 * scale);
        part "large" large (5000 * scale);
        part "strings" strings (1500 * scale);
        part "unmarshal" unmarshal (1200 * scale)
      done
  | "periodic" ->
      let period = (Gc.get ()).minor_heap_size in
      Gc.minor ();
      for _ = 1 to scale do
        small (period / 4 * 3);
        other_small (period / 4)
      done;
      Printf.printf "Shares.small %d\nShares.other_small %d\n" (6 * period * scale) (2 * period * scale)
  | "small" -> part "small" small (1_250_000 * scale)
  | "large" -> part "large" large (1_250_000 * scale)
  | _ -> exit 2
