/*  The engine's side of the conversation: one request in, one line out.

    Only symbols and numbers cross the pipe. A text travels as a list of character codes.
*/

:- set_prolog_flag(optimise, true).
:- set_prolog_flag(table_space, 512_000_000).
:- set_prolog_flag(stack_limit, 512_000_000).

:- include(knowledge).
:- include(holds).
:- include(refuted).
:- include(time).
:- include(measures).
:- include(answers).
:- include(chance).
:- include(sampling).
:- include(kinds).
:- include(nearness).
:- include(look_alikes).
:- include(unanswerable).
:- include(cells).
:- include(hard).
:- include(reading_rules).
:- include(own_rules).
:- include(checking_rules).

%   Each relation is a predicate of its own, so that either end has an index to itself.

fact(S, R, O) :-
    call(R, S, O).

serve :-
    prompt(_, ''),
    repeat,
    read_term(user_input, Request, []),
    (   Request == end_of_file
    ->  !
    ;   catch(reply(Request, Reply), Error, failure(Error, Reply))
    ->  write_term(Reply, [ignore_ops(true), nl(true)]),
        flush_output,
        fail
    ;   !,
        fail
    ).

reply(load, done) :-
    repeat,
    read_term(user_input, Term, []),
    (   Term == loaded
    ->  !
    ;   assertz(Term),
        fail
    ).
reply(prepare, done) :-
    forall(relation(R), dynamic(R/2)),
    work_out_entailments.
reply(read_rules(Codes), [Predicates, Constants]) :-
    read_rules(Codes, Predicates, Constants).
reply(name(Table, Codes, Symbol), done) :-
    atom_codes(Name, Codes),
    Entry =.. [Table, Name, Symbol],
    assertz(Entry).
reply(compile_rules, Ruled) :-
    compile_rules(Ruled).
reply(strata, Strata) :-
    findall([Kind, R, Way], stratum(Kind, R, Way), Strata).
reply(subjects(R), Subjects) :-
    collection(R, subject(R), Members),
    compound_name_arguments(Members, _, Subjects).
reply(draw(Seed, Kind, R, Way, Need, Subjects), Outcomes) :-
    seed(Seed),
    maplist(draw_once(Kind, R, Way, Need), Subjects, Outcomes).
reply(draw_hard(Seed, Way, R, Need, Subjects), Outcomes) :-
    seed(Seed),
    maplist(hard_draw_once(Way, R, Need), Subjects, Outcomes).
reply(cells(Seed, R, Subjects), Outcomes) :-
    seed(Seed),
    maplist(cell_once(R), Subjects, Outcomes).
reply(prove(S, R, O), Proof) :-
    (   bounded(( holds(S, R, O, Proof) ; refuted(S, R, O, _, Proof) ))
    ->  true
    ;   Proof = unknown
    ).
reply(follows(Conclusion, Premises), Verdict) :-
    (   bounded(follows(Conclusion, Premises))
    ->  Verdict = yes
    ;   Verdict = no
    ).

draw_once(Kind, R, Way, Need, S, Outcome) :-
    bounded(draw(Kind, R, Way, Need, S, Outcome)).

hard_draw_once(Way, R, Need, S, Outcome) :-
    bounded(hard_draw(Way, R, Need, S, Outcome)).

cell_once(R, S, Outcome) :-
    bounded(cell(R, S, Outcome)).

failure(problem(Line, Message), problem(Line, Codes)) :-
    !,
    string_codes(Message, Codes).
failure(problem(Line, Format, Arguments), problem(Line, Codes)) :-
    !,
    format(codes(Codes), Format, Arguments).
failure(Error, endless) :-
    ( Error = endless ; Error = time_limit_exceeded ; Error = time_limit_exceeded(_)
    ; Error = error(resource_error(_), _) ),
    !.
failure(Error, crashed(Codes)) :-
    format(codes(Codes), "~W", [Error, [max_depth(8)]]).
