let keep value = ignore (Sys.opaque_identity value)

(* A pair takes three words, and an array one more than its length. *)
let pairs () = for i = 1 to 1_000_000 do keep (i, i) done
let arrays () = for _ = 1 to 100 do keep (Array.make 999 0) done

let survivors () =
  let list = ref [] in
  for i = 1 to 500_000 do list := i :: !list done;
  keep !list

let fail () = raise Exit
let rec descend depth = if depth > 0 then Dwell.wrap "descend" descend (depth - 1)

let all () =
  Dwell.region "pairs" pairs;
  Dwell.region "arrays" arrays;
  Dwell.region "survivors" survivors;
  for _ = 1 to 10 do
    try Dwell.region "fail" fail with Exit -> Dwell.count "caught" 2
  done;
  descend 1000;
  Dwell.pause ();
  pairs ();
  Dwell.resume ()

let () =
  Dwell.region "all" all;
  Printf.printf "profiling %b\n" Dwell.is_profiling;
  keep (Dwell.enter "unended");
  pairs ()
