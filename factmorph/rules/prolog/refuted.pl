/*  Proving "No", always from positive evidence.
*/

%!  refuted(+S, +R, +O, ?Way, -Proof) is nondet.
%   What rules out a broad relation rules out each narrow one that entails it.

refuted(S, R, O, Way, proof(Way, no(S, R, O), Premises)) :-
    refutation(Way, S, R, O, Premises).
refuted(S, R, O, Way, proof(contrapositive, no(S, R, O), [proof(Way, no(A, Broad, B), Premises)])) :-
    entails(R, Broad, Direction),
    oriented(Direction, S-O, A-B),
    refutation(Way, A, Broad, B, Premises),
    \+ holds(A, Broad, B, _).

%!  refutation(?Way, +S, +R, +O, -Premises) is nondet.

refutation(one_value, S, R, O, [Proof]) :-
    one_value(R),
    \+ within(R, _),
    values(S, R, [Value-Proof]),
    differs(R, Value, O).
refutation(Way, S, R, O, Premises) :-
    nests(R),
    apart(R, S, O, Way, Premises).
refutation(Way, S, R, O, [Proof|Premises]) :-
    one_value(R),
    within(R, Nesting),
    values(S, R, [Value-Proof]),
    apart(Nesting, Value, O, Way, Premises).
refutation(Way, S, R, O, Premises) :-
    inside(R, Nesting),
    apart(Nesting, S, O, Way, Premises).
refutation(order, S, R, O, [Proof]) :-
    acyclic(R),
    holds(O, R, S, Proof),
    \+ perhaps_coextensive(R, S, Proof).
refutation(time, S, R, O, Premises) :-
    time_rule(R, Rule),
    too_late(Rule, S, O, Premises).
refutation(complete, S, R, O, Premises) :-
    completeness(S, R, _),
    \+ ( within(R, _) ; one_value(R) ),
    all_values(S, R, Values, Premises),
    maplist(distinguishable(R, O), Values).
refutation(chain, S, R, O, Premises) :-
    chain(R, First, Second),
    all_values(S, First, Middles, Leading),
    Middles \== [],
    maplist(leads_elsewhere(Second, O), Middles, Refutations),
    append(Leading, Refutations, Premises).
refutation(other_value, S, R, O, Premises) :-
    shared(R, Base),
    only_shared_value(S, R, Base, Value, Own),
    once(refuted(O, Base, Value, _, Other)),
    append(Own, [Other], Premises).
refutation(Way, S, R, O, Premises) :-
    compared(no(S, R, O), proof(Way, _, Premises)).
refutation(Way, S, R, O, Premises) :-
    ranked(no(S, R, O), proof(Way, _, Premises)).
refutation(own_rule, S, R, O, Premises) :-
    ruled(R),
    by_own_rule(no(S, R, O), proof(_, _, Premises)).

%   Things of different sorts may be one thing twice over, as a river's mouth is on a bay and
%   on the sea that holds it.

differs(R, Value, Other) :-
    distinguishable(R, Other, Value),
    (   value(R, _)
    ->  true
    ;   same_sort(Value, Other)
    ).

distinguishable(R, A, B) :-
    (   value(R, year)
    ->  once(( clearly_before(A, B) ; clearly_before(B, A) ))
    ;   measured(R)
    ->  once(( lies_below(R, A, B) ; lies_below(R, B, A) ))
    ;   A \== B
    ).

%   Brooklyn is in Kings County, and Kings County is in Brooklyn.

perhaps_coextensive(R, Whole, proof(Rule, _, _)) :-
    nests(R),
    Rule \== transitive,
    once(( class(Whole, _) ; end_class(R, _, _) )),
    \+ ( class(Whole, Class), level(Class, _) ).

%   Whoever was born in a place may have been born in any part of it, so only lying apart counts.

leads_elsewhere(Second, O, Middle, Proof) :-
    refuted(Middle, Second, O, Way, Proof),
    (   nests(Second)
    ->  memberchk(Way, [disjoint, sibling])
    ;   true
    ),
    \+ holds(Middle, Second, O, _),
    !.

only_shared_value(S, R, Base, Value, Premises) :-
    (   all_values(S, Base, [Value], Only)
    ->  findall(Class, shared_class(R, Class), Wanted),
        maplist(class_proof(Value), Wanted, Classes),
        append(Only, Classes, Premises)
    ;   shared_class(R, Class),
        level(Class, _),
        findall(Found-Proofs, shared_value(S, R, Base, Found, Proofs), [Value-Premises])
    ).

%!  apart(+Nesting, +A, +B, ?Way, -Premises) is nondet.
%   A and B lie in different members of a class whose members do not overlap.

apart(Nesting, A, B, Way, Premises) :-
    at_level(A, Nesting, Class, WholeA, ProofsA),
    level(Class, Separation),
    separation(Separation, Way),
    at_level(B, Nesting, Class, WholeB, ProofsB),
    WholeA \== WholeB,
    separated(Way, Nesting, WholeA, WholeB, Proofs),
    append([ProofsA, ProofsB, Proofs], Premises).

separation(always, disjoint).
separation(siblings, sibling).

separated(disjoint, _, _, _, []).
separated(sibling, Nesting, A, B, [ProofA, ProofB]) :-
    holds(A, Nesting, Parent, ProofA),
    holds(B, Nesting, Parent, ProofB),
    !.

at_level(Part, _, Class, Part, [Proof]) :-
    class_proof(Part, Class, Proof),
    level(Class, _).
at_level(Part, Nesting, Class, Whole, [Inside, Proof]) :-
    holds(Part, Nesting, Whole, Inside),
    class_proof(Whole, Class, Proof),
    level(Class, _).

%!  way(+R, -Way) is nondet.
%   The ways of refuting R that the catalogue and the facts leave open.

way(R, Way) :-
    findall(Found, ( ( Broad = R ; entails(R, Broad, _) ), own_way(Broad, Found) ), All),
    sort(All, Ways),
    member(Way, Ways).

own_way(R, one_value) :- one_value(R), \+ within(R, _).
own_way(R, Way)       :- once(( nests(R) ; within(R, _) ; inside(R, _) )), separation(_, Way).
own_way(R, order)     :- acyclic(R).
own_way(R, time)      :- time_rule(R, _).
own_way(R, complete)  :- once(( complete(R) ; declared_complete(_, R) )).
own_way(R, own_rule)  :- ruled(R).
