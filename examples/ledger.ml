(* Reads a day's payments, posts each to two accounts, and prints the largest balances. One function is far too slow. *)

type payment = { payer : string; payee : string; cents : int }

let account_name number = Printf.sprintf "ACC-%05d" number

let make_journal ~accounts ~payments =
  let text = Buffer.create (payments * 32) in
  for _ = 1 to payments do
    let pick () = account_name (Random.int accounts) in
    Printf.bprintf text "%s,%s,%d.%02d\n" (pick ()) (pick ()) (Random.int 900) (Random.int 100)
  done;
  Buffer.contents text

let parse_line line =
  match String.split_on_char ',' line with
  | [ payer; payee; amount ] -> Some { payer; payee; cents = Scanf.sscanf amount "%d.%d" (fun d c -> (100 * d) + c) }
  | _ -> None

let parse journal = List.filter_map parse_line (String.split_on_char '\n' journal)

(* The slow spot: this searches a list, where a hash table would do. *)
let rec find_balance name = function
  | [] -> raise Not_found
  | (account, balance) :: rest -> if account = name then balance else find_balance name rest

let post balances { payer; payee; cents } =
  let debit = find_balance payer balances and credit = find_balance payee balances in
  debit := !debit - cents;
  credit := !credit + cents

let print_largest balances =
  List.sort (fun (_, a) (_, b) -> compare !b !a) balances
  |> List.iteri (fun rank (name, cents) -> if rank < 3 then Printf.printf "%s %10.2f\n" name (float !cents /. 100.))

let () =
  let accounts = 400 in
  let balances = List.init accounts (fun number -> (account_name number, ref 0)) in
  List.iter (post balances) (parse (make_journal ~accounts ~payments:150_000));
  print_largest balances
