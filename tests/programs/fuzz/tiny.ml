(* It needs no library, so that its files are small. *)
external ( + ) : int -> int -> int = "%addint"

let[@inline] pair f x = (f x, [ x ])
let rec repeat f n = try pair (fun x -> f (x + n)) n with _ -> repeat f (n + 1)
let answer = repeat (fun x -> ("text", x)) 1
