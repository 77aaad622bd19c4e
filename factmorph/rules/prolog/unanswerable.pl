/*  Questions that have no answer. Each is drawn beside a true fact of the same relation, whose
    open question is the control: declining is right for the one, and wrong for the other.
*/

unanswerable(nonexistent).
unanswerable(false_premise).

controlled_family(Kind, S, R, O, Proof, family(Proof, none, [Refutation], Answers)) :-
    answers(S, R, O, Answers),
    \+ contradicted(S, R, O),
    once(without_answer(Kind, S, R, O, Refutation)).

%!  without_answer(+Kind, +S, +R, +O, -Proof) is nondet.
%   The atom `newcomer` stands for any name that the facts lack.

without_answer(nonexistent, S, R, _, proof(unlisted, no(newcomer, R, anything), [Declared])) :-
    class(S, Class),
    complete_class(Class),
    Declared = proof(declared, yes(Class, complete, instance_of), []).
without_answer(nonexistent, _, R, _, Proof) :-
    valueless(newcomer, R, Proof).
without_answer(false_premise, S, R, _, Proof) :-
    way(R, complete),
    any_between(0, 1, 0),
    between(1, 6, _),
    any_of(askable_things, askable_thing, Other),
    same_sort(S, Other),
    plays_the_same_parts(S, Other),
    valueless(Other, R, Proof).
without_answer(false_premise, S, R, O, Proof) :-
    refutations(false_object, any, S, R, O, [Proof|_]).

valueless(S, R, proof(no_value, no(S, R, anything), [Declared])) :-
    all_values(S, R, [], [Declared]).

askable_thing(Thing) :-
    profile(Thing, _),
    \+ unnamed(Thing).

%   Things of no known class are all of one sort, yet nobody would ask who manages Oslo.

plays_the_same_parts(S, Other) :-
    once(( class(S, _) ; relation(R), fact(S, R, _), fact(Other, R, _) )).
