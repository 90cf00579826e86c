(** Marks regions of a program for the dwell profiler.

    Under [dwell record], each region gets its exact calls, wall and CPU time,
    ticks and allocated bytes, and groups the samples taken inside it. Otherwise
    a mark costs a load and a branch. Marks allocate nothing, and any thread or
    domain may use them. *)

val is_profiling : bool
(** Whether dwell is recording this program, for skipping work that only a mark
    needs. *)

val region : string -> (unit -> 'a) -> 'a
(** [region name f] runs [f ()] as a region, inside whichever the calling thread
    is in. An exception ends the region, and keeps its backtrace. *)

val wrap : string -> ('a -> 'b) -> 'a -> 'b
(** [wrap name f x] is [region name (fun () -> f x)], with no closure. *)

type call [@@immediate]
(** One entry into a region. *)

val enter : string -> call
(** For a region that is not a function's body. *)

val leave : call -> unit
(** Ends the call, on the thread that entered it, with any inside it that an
    exception left open. To leave it again does nothing. *)

val count : string -> int -> unit
(** [count name n] adds [n] to a counter in the current region. A negative [n]
    adds nothing. *)

val pause : unit -> unit
(** Leaves all that the process does out of the profile, until {!resume}. These
    do not nest. *)

val resume : unit -> unit
