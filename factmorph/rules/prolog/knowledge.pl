/*  What the rules know: a world's facts, and the catalogue's word on each relation.

    A fact is fact(Subject, Relation, Object). Years are integers; all else is an atom.
    Nothing is false for being absent, unless its set is declared complete.
*/

:- dynamic
    profile/2,          % profile(Entity, Profile): entities of the same classes share a profile
    profile_class/2,
    profile_sort/2,
    trusted/1,          % trusted(Profile): of no known class, so it fits any relation
    unnamed/1,          % no question can name this entity
    declared_complete/2,
    doubtful/2,         % doubtful(Subject, Relation): it may have a value beyond those recorded
    complete_class/1,
    measure/4,
    latest_year/1.

:- dynamic
    relation/1, end_class/3, value/2, ruled/1, ask_recorded/1,
    flag_set/2,         % flag_set(Relation, Value): the value by which a flag says yes
    one_value/1, complete/1, symmetric/1, transitive/1, acyclic/1, nests/1,
    inverse/2, implies/2, within/2, inside/2,
    time_rule/2, marks/2, until/2, day_of/2,
    chain/3, definite/1, shared/2, shared_class/2, before/2, after/2, overlaps/2,
    less/2, more/2,
    level/2, vast/1, noun/2, passes_for/2.

class(Entity, Class) :-
    profile(Entity, Profile),
    profile_class(Profile, Class).

same_sort(A, B) :-
    profile(A, ProfileA), profile_sort(ProfileA, Sort),
    profile(B, ProfileB), profile_sort(ProfileB, Sort).

%!  fits(+Entity, +Relation, +End) is semidet.
%   Entity can stand as the subject or the object of Relation.

fits(_, Relation, End) :-
    \+ end_class(Relation, End, _),
    !.
fits(Entity, Relation, End) :-
    profile(Entity, Profile),
    (   trusted(Profile)
    ;   end_class(Relation, End, Class),
        profile_class(Profile, Class)
    ),
    !.

%!  entails(?Narrow, ?Broad, ?Direction) is nondet.
%   A fact of Narrow is also one of Broad, with its ends the same or flipped.

:- dynamic entails/3.
:- table entailment/3.

entailment(Relation, Relation, same) :-
    relation(Relation).
entailment(Narrow, Broad, Direction) :-
    entailment(Narrow, Middle, Direction),
    implies(Middle, Broad).
entailment(Narrow, Broad, Direction) :-
    entailment(Narrow, Middle, Before),
    (   inverse(Middle, Broad)
    ;   symmetric(Middle), Broad = Middle
    ),
    opposite(Before, Direction).

opposite(same, flipped).
opposite(flipped, same).

oriented(same, Ends, Ends).
oriented(flipped, Subject-Object, Object-Subject).

%   A table gives its answers in no fixed order, and the same seed must give the same suite.

work_out_entailments :-
    findall(entails(Narrow, Broad, Direction),
            ( entailment(Narrow, Broad, Direction), Narrow-Direction \== Broad-same ),
            Found),
    sort(Found, Sorted),
    maplist(assertz, Sorted).

%!  reading(+Relation, -Recorded) is nondet.
%   The facts of Recorded state Relation.

reading(Relation, Relation).
reading(Relation, Recorded) :-
    entails(Recorded, Relation, _).

class_proof(Entity, Class, proof(class, yes(Entity, instance_of, Class), [])) :-
    class(Entity, Class).
