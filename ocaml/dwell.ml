type call = int

(* Only a call that may allocate tells the runtime how far the minor heap has
   filled, so those that read it are not [@@noalloc]. *)
external find_hooks : unit -> bool = "dwell_ocaml_find_hooks"
external begin_region : string -> call = "dwell_ocaml_begin"
external end_region : call -> unit = "dwell_ocaml_end"
external set_paused : bool -> unit = "dwell_ocaml_pause"
external add : string -> int -> unit = "dwell_ocaml_count" [@@noalloc]
external reraise : exn -> 'a = "%reraise"

let is_profiling = find_hooks ()
let[@inline] enter name = if is_profiling then begin_region name else 0
let[@inline] leave call = if is_profiling then end_region call
let[@inline] count name amount = if is_profiling && amount >= 0 then add name amount
let pause () = if is_profiling then set_paused true
let resume () = if is_profiling then set_paused false

let[@inline never] measure name f x =
  let call = begin_region name in
  match f x with
  | result ->
    end_region call;
    result
  | exception error ->
    end_region call;
    reraise error

let[@inline] wrap name f x = if is_profiling then measure name f x else f x
let[@inline] region name f = wrap name f ()

(* Ending no call still reads the heap, for the regions that [exit] leaves open. *)
let () = if is_profiling then at_exit (fun () -> end_region 0)
