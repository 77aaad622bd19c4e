/*  Proving "Yes".

    A proof is proof(Rule, Conclusion, Premises). A conclusion is yes(S, R, O) or no(S, R, O).
*/

%!  holds(+S, +R, ?O, -Proof) is nondet.
%   The object must be given for a relation that compares two things.

holds(S, R, O, Proof) :-
    transitive(R),
    !,
    reaches(S, R, O, _, Proof).
holds(S, R, O, Proof) :-
    link(S, R, O, Proof).
holds(S, R, O, proof(inverse, yes(S, R, O), [Proof])) :-
    nonvar(O),
    inverse(R, Inverse),
    transitive(Inverse),
    reaches(O, Inverse, S, Steps, Proof),
    Steps > 1.
holds(S, R, O, proof(chain, yes(S, R, O), Premises)) :-
    chain(R, First, Second),
    middle(S, R, First, Middle, Leading),
    holds(Middle, Second, O, Last),
    O \== S,
    fits(O, R, object),
    level_of_value(R, Second, O, Level),
    append(Leading, [Last|Level], Premises).
holds(S, R, O, proof(shared_value, yes(S, R, O), Premises)) :-
    nonvar(O),
    shared(R, Base),
    O \== S,
    shared_value(S, R, Base, Value, Own),
    holds(O, Base, Value, Other),
    append(Own, [Other], Premises).
holds(S, R, O, Proof) :-
    nonvar(O),
    ( compared(yes(S, R, O), Proof) ; ranked(yes(S, R, O), Proof) ).
holds(S, R, O, Proof) :-
    ruled(R),
    by_own_rule(yes(S, R, O), Proof).

%   A chain into wholes has one value only among the members of a class that do not overlap.

level_of_value(R, Second, O, Premises) :-
    (   one_value(R),
        nests(Second)
    ->  once(( end_class(R, object, Class), level(Class, _), class_proof(O, Class, Proof) )),
        Premises = [Proof]
    ;   Premises = []
    ).

%   "The author of" a book presumes that there is only one.

middle(S, R, First, Middle, Premises) :-
    (   definite(R)
    ->  all_values(S, First, [Middle], Premises)
    ;   holds(S, First, Middle, Proof),
        Premises = [Proof]
    ).

shared_value(S, R, Base, Value, [Proof|Classes]) :-
    holds(S, Base, Value, Proof),
    findall(Class, shared_class(R, Class), Wanted),
    maplist(class_proof(Value), Wanted, Classes).

%!  link(?S, +R, ?O, -Proof) is nondet.
%   One recorded fact states this, in the terms of R or of another relation.

link(S, R, O, proof(fact, yes(S, R, O), [])) :-
    fact(S, R, O).
link(S, R, O, proof(Rule, yes(S, R, O), [proof(fact, yes(A, Recorded, B), [])])) :-
    entails(Recorded, R, Direction),
    oriented(Direction, S-O, A-B),
    fact(A, Recorded, B),
    restating_rule(Direction, Recorded, R, Rule).

restating_rule(same, _, _, implied).
restating_rule(flipped, Recorded, R, Rule) :-
    (   Recorded == R
    ->  Rule = symmetric
    ;   Rule = inverse
    ).

%!  values(+S, +R, -Pairs) is det.
%   Value-Proof for each value that can be proved, once.

values(S, R, Pairs) :-
    findall(O-Proof, holds(S, R, O, Proof), Found),
    sort(1, @<, Found, Pairs).

%!  all_values(+S, +R, -Values, -Premises) is semidet.
%   As values/3, where it is certain that there are no others.

all_values(S, R, [Value], [Proof]) :-
    one_value(R),
    values(S, R, [Value-Proof]),
    !.
all_values(S, R, Values, Premises) :-
    completeness(S, R, Declaration),
    values(S, R, Pairs),
    pairs_keys_values(Pairs, Values, Proofs),
    (   transitive(R)
    ->  maplist(leads_no_further(S, R), Values, Further)
    ;   Further = []
    ),
    append([Proofs, [Declaration], Further], Premises).

completeness(S, R, proof(declared, yes(S, complete, R), [])) :-
    once(( complete(R) ; declared_complete(S, R) )),
    \+ doubtful(S, R),
    \+ hides_a_closure(R).

%   "Contains" holds far beyond its own links, which are all that values/3 lists.

hides_a_closure(R) :-
    \+ transitive(R),
    entails(Narrow, R, _),
    transitive(Narrow).

leads_no_further(S, R, Value, Declaration) :-
    completeness(Value, R, Declaration),
    forall(link(Value, R, Next, _), ( Next == S ; reaches(S, R, Next, _, _) )).

%!  reaches(+S, +R, ?O, -Steps, -Proof) is nondet.
%   The transitive closure from one subject, found breadth first and kept. Cycles end.

:- dynamic explored/2, reached/5.

reaches(S, R, O, Steps, Proof) :-
    (   explored(S, R)
    ->  true
    ;   explore(S, R)
    ),
    reached(S, R, O, Steps, Proof).

%   A town's country is also recorded with the town. Such shortcuts are taken last, so that
%   the way through its regions is found.

explore(S, R) :-
    assertz(explored(S, R)),
    Start = at(S, 0, start),
    spread([Start], S, R, long),
    findall(at(O, Steps, Proof), reached(S, R, O, Steps, Proof), Reached),
    reverse([Start|Reached], FurthestFirst),
    spread(FurthestFirst, S, R, shortcut).

spread([], _, _, _) :-
    !.
spread(Frontier, S, R, Way) :-
    findall(Next, ( member(At, Frontier), advance(At, S, R, Way, Next) ), Further),
    spread(Further, S, R, long).

advance(at(Here, Before, SoFar), S, R, Way, at(O, Steps, Proof)) :-
    Before < 12,
    link(Here, R, O, Link),
    way_of(Link, R, Way),
    O \== S,
    \+ reached(S, R, O, _, _),
    Steps is Before + 1,
    (   SoFar == start
    ->  Proof = Link
    ;   Proof = proof(transitive, yes(S, R, O), [SoFar, Link])
    ),
    assertz(reached(S, R, O, Steps, Proof)).

way_of(Link, R, Way) :-
    (   Link = proof(_, _, [proof(fact, yes(_, Recorded, _), _)]),
        within(Recorded, R)
    ->  Way = shortcut
    ;   Way = long
    ).
