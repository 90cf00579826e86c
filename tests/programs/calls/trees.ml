(* Allocates, collects, raises and overflows the stack, through counted functions. *)
type tree = Leaf | Node of tree * float * tree

exception Found of int

let builds = ref 0 and searches = ref 0 and loops = ref 0 and steps = ref 0 and wides = ref 0

let[@inline never] rec build depth =
  incr builds;
  if depth = 0 then Leaf else Node (build (depth - 1), float depth, build (depth - 1))

let[@inline never] rec search depth = function
  | Leaf -> incr searches; if depth > 11 then raise (Found depth) else 0.
  | Node (left, weight, right) -> incr searches; search (depth + 1) left +. weight +. search (depth + 1) right

(* These jump back to their first bytes, with and without a frame. *)
let[@inline never] rec sum n total = if n = 0 then total else sum (n - 1) (total + n)
let[@inline never] rec repeat f n = if n > 0 then (f n; repeat f (n - 1))
let[@inline never] step n = steps := !steps + 1 + n - n

let[@inline never] wide a b c d e f g h i j = incr wides; a + 2*b + 3*c + 4*d + 5*e + 6*f + 7*g + 8*h + 9*i + 10*j

let[@inline never] rec overflow a b c = let x = overflow (a + 1) c b in x + a + b + c

let () =
  Printexc.record_backtrace true;
  let kept = ref [] in
  for round = 1 to 60 do
    let tree = build (8 + round mod 7) in
    if round mod 5 = 0 then kept := tree :: !kept;
    (try ignore (search 0 tree) with Found depth -> assert (depth > 11));
    incr loops;
    assert (sum 100 0 = 5050);
    repeat step 10;
    assert (wide 1 1 1 1 1 1 1 1 1 round = 45 + 10 * round);
    if round mod 20 = 0 then Gc.compact ()
  done;
  assert (List.length !kept = 12);
  (try ignore (overflow 0 1 2); exit 1 with Stack_overflow -> ());
  Printf.printf "Trees.build %d\nTrees.build>Trees.build %d\nTrees.search %d\n" !builds (!builds - 60) !searches;
  Printf.printf "Trees.sum %d\nTrees.repeat %d\nTrees.repeat>Trees.step %d\nTrees.wide %d\n" !loops !loops !steps !wides
