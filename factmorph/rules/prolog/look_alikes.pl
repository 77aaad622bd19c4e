/*  Finding false claims that look like a true one, each with its refutation.
*/

%!  variant(+S, +R, +Way, -Variant) is nondet.
%   The ways to falsify a claim about S, best first.

variant(_, R, _, swapped) :-
    ( ordering(R, _, _) ; ranking(R, _, _) ),
    !.
variant(_, _, order, swapped).
variant(_, _, _, false_object).
variant(_, R, _, false_subject) :-
    \+ symmetric(R).
variant(S, R, any, swapped) :-
    \+ value(R, _),
    \+ definite(R),
    \+ sizes_tell(S, R).

%   Nobody needs to know the village to know that Piedmont is not in it.

sizes_tell(S, R) :-
    class(S, _),
    ( Nesting = R ; entails(R, Nesting, _) ),
    nests(Nesting).

%!  refutations(+Variant, +Way, +S, +R, +O, -Proofs) is semidet.

refutations(Variant, Way, S, R, O, Proofs) :-
    findall(Proof,
            limit(4, ( distinct(A-B, look_alike(Variant, S, R, O, A-B)),
                       A \== B,
                       refutation_by(Way, A, R, B, Proof),
                       \+ holds(A, R, B, _)
                     )),
            Proofs),
    Proofs \== [].

refutation_by(any, S, R, O, Proof) :-
    !,
    once(refuted(S, R, O, _, Proof)).
refutation_by(Way, S, R, O, Proof) :-
    once(refuted(S, R, O, Way, Proof)).

%!  look_alike(+Variant, +S, +R, +O, -Ends) is nondet.
%   A false value is some other subject's true one, so common values are as common among the
%   false claims as among the true, and a name gives nothing away.

look_alike(swapped, S, R, O, O-S) :-
    (   nests(R)
    ->  true
    ;   fits(O, R, subject),
        fits(S, R, object),
        ( one_value(R) -> same_sort(S, O) ; true )
    ).
look_alike(false_subject, S, R, O, Other-O) :-
    (   only_time_refutes(R)
    ->  dated(O),
        between(1, 60, _),
        any_dated_link(R, subject, Other-_)
    ;   between(1, 12, _),
        any_subject(R, Other)
    ),
    same_sort(S, Other).
look_alike(false_object, S, R, O, S-Other) :-
    (   value(R, year)
    ->  nearby_year(O, Other)
    ;   only_time_refutes(R)
    ->  dated(S),
        between(1, 60, _),
        any_dated_link(R, object, _-Other),
        same_sort(O, Other)
    ;   rival_value(R, O, Other),
        askable(Other, R, object)
    ).
look_alike(false_object, S, R, O, S-Other) :-
    ruled(R),
    in_the_same_role(O, Other),
    askable(Other, R, object).
look_alike(false_subject, S, R, O, Other-O) :-
    ruled(R),
    in_the_same_role(S, Other),
    askable(Other, R, subject).

%   What a user's rule refutes may be true of nothing, such as a plan that nobody is eligible for.

in_the_same_role(Entity, Other) :-
    findall(R-End, ( relation(R), in_role(R, End, Entity) ), Roles),
    between(1, 16, _),
    any_member(R-End, Roles),
    atomic_list_concat([role, R, End], Key),
    any_of(Key, in_role(R, End), Other),
    same_sort(Entity, Other).

in_role(R, subject, Entity) :- fact(Entity, R, _).
in_role(R, object, Entity)  :- fact(_, R, Entity).

rival_value(R, O, Other) :-
    between(1, 12, _),
    any_subject(R, Subject),
    (   pairs_by(R, _)
    ->  Other = Subject,
        same_sort(O, Other)
    ;   findall(Value, ( holds(Subject, R, Value, _), same_sort(O, Value) ), Values),
        any_member(Other, Values)
    ).
rival_value(R, O, Other) :-
    once(( nesting_of(R, _), class(O, Class), level(Class, _) )),
    between(1, 6, _),
    any_of(Class, member_of(Class), Other).

%   Few pairs lie far enough apart in time, so the search is kept to things with dates.

:- table only_time_refutes/1.

only_time_refutes(R) :-
    \+ chain(R, _, _),
    findall(Way, way(R, Way), [time]).

any_dated_link(R, End, Link) :-
    atom_concat(R, End, Key),
    any_of(Key, dated_link(R, End), Link).

dated_link(R, End, S-O) :-
    link(S, R, O, _),
    ( End == subject -> Entity = S ; Entity = O ),
    dated(Entity),
    askable(Entity, R, End).

dated(Entity) :-
    once(date(Entity, _, _, _)).

member_of(Class, Entity) :-
    profile_class(Profile, Class),
    profile(Entity, Profile).

%   The window lies around the true year at random, or the middle option would be the right one.

nearby_year(Year, Other) :-
    margin(Year, Margin),
    Width is 12 * Margin,
    any_between(0, Width, Below),
    latest_year(Latest),
    between(1, 10, _),
    any_between(0, Width, Offset),
    Other is Year - Below + Offset,
    Other =< Latest,
    Other * Year > 0.
