/*  False claims that are near misses of a true one, each with its refutation.

    Where only a far-fetched claim can be refuted, there is none.
*/

%!  has_near_misses(+R) is semidet.
%   If time alone refutes R, every false claim is an anachronism, unless the order of births does.

has_near_misses(R) :-
    way(R, Way),
    (   Way \== time
    ;   \+ general_knowledge
    ;   time_rule(R, object_born_first)
    ),
    !.

%!  variant(+Kind, +S, +R, +O, -Variant) is nondet.
%   The ways to falsify a claim, in the order in which to try them.

variant(_, _, R, _, swapped) :-
    ( ordering(R, _, _) ; ranking(R, _, _) ),
    !.
variant(_, _, R, _, swapped) :-
    general_knowledge,
    findall(Way, way(R, Way), [order]),
    !.
variant(Kind, S, R, O, Variant) :-
    (   \+ symmetric(R),
        subject_first(Kind, S, R, O)
    ->  member(Variant, [false_subject, false_object])
    ;   Variant = false_object
    ;   % With one value each, another subject's claim is refuted only if a false object was.
        \+ ( symmetric(R) ; general_knowledge, one_value(R) ),
        Variant = false_subject
    ).
variant(_, S, R, _, swapped) :-
    \+ value(R, _),
    \+ definite(R),
    \+ sizes_tell(S, R).

%   An exclusion needs several true options, and most relations have those only among subjects.

subject_first(negation, S, R, O) :-
    any_between(0, 3, Chance),
    Chance > 0,
    \+ has_fellows(false_object, S, R, O),
    has_fellows(false_subject, S, R, O).

has_fellows(Variant, S, R, O) :-
    once(call_nth(distinct(Ends, fellow(Variant, S, R, O, Ends)), 3)).

%   Nobody needs to know the village to know that Piedmont is not in it, nor the creek to know that
%   the Ohio does not flow into it.

sizes_tell(S, R) :-
    class(S, _),
    ( Nesting = R ; entails(R, Nesting, _) ),
    nests(Nesting).
sizes_tell(_, R) :-
    general_knowledge,
    ( Single = R ; entails(R, Single, _) ),
    one_value(Single).

%!  refutations(+Variant, +Kind, +S, +R, +O, -Proofs) is semidet.

refutations(Variant, Kind, S, R, O, Proofs) :-
    ( Variant == false_object, value(R, _) -> Most = 3 ; Most = 4 ),
    findall(Proof,
            limit(Most, ( distinct(A-B, look_alike(Variant, S, R, O, A-B)),
                          A \== B,
                          A-B \== S-O,
                          \+ far_fetched(A, R, B),
                          once(refuted(A, R, B, _, Proof)),
                          \+ holds(A, R, B, _),
                          \+ in_a_foreign_region(Proof),
                          belongs_to(Kind, A, R, B)
                        )),
            Proofs),
    Proofs \== [].

%!  far_fetched(+S, +R, +O) is semidet.
%   The claim is absurd, whether or not it can be refuted.

far_fetched(S, R, O) :-
    general_knowledge,
    \+ pairs_by(R, _),
    (   member(End, [S, O]), class(End, Class), vast(Class)
    ;   member(Rule, [object_born_in_time, subject_born_in_time, same_generation]),
        too_late(Rule, S, O, _)
    ;   among_their_own(R), ( one_value(R) ; definite(R) ),
        too_late(object_born_first, S, O, _)
    ;   \+ value(R, _), sizes_tell(S, R), link(O, R, S, _)
    ),
    !.

%   A town may be mistaken for one of the next country, but not for one of a province abroad.

in_a_foreign_region(Proof) :-
    general_knowledge,
    ( Apart = Proof ; Proof = proof(contrapositive, _, [Apart]) ),
    Apart = proof(disjoint, no(_, Nesting, Whole), _),
    nests(Nesting),
    \+ ( class(Whole, Class), level(Class, always) ).

%!  look_alike(+Variant, +S, +R, +O, -Ends) is nondet.

look_alike(swapped, S, R, O, O-S) :-
    (   nests(R)
    ->  true
    ;   fits(O, R, subject),
        fits(S, R, object),
        ( one_value(R) -> same_sort(S, O) ; true )
    ).
look_alike(false_object, S, R, O, S-Other) :-
    (   pairs_by(R, Base)
    ->  near_partner(R, Base, S, O, Other),
        same_sort(O, Other)
    ;   near_value(R, S, O, Other)
    ),
    askable(Other, R, object).
look_alike(false_subject, S, R, O, Other-O) :-
    \+ pairs_by(R, _),
    near_subject(R, S, O, Other).
look_alike(false_object, S, R, O, S-Other) :-
    ruled(R),
    in_the_same_role(O, Other),
    askable(Other, R, object).
look_alike(false_subject, S, R, O, Other-O) :-
    ruled(R),
    in_the_same_role(S, Other),
    askable(Other, R, subject).

%   Its own value is a near miss of O.

near_subject(R, S, O, Other) :-
    (   flag_set(R, _)
    ->  between(1, 12, _),
        any_subject(R, Other),
        same_sort(S, Other)
    ;   distinct(Value, near_value(R, S, O, Value)),
        Value \== O,
        limit(2, some_subject(R, Value, S, Other))
    ).
near_subject(R, S, _, Other) :-
    \+ general_knowledge,
    between(1, 12, _),
    any_subject(R, Other),
    same_sort(S, Other).

%   It nearly shares a value with S, or its span nearly meets that of S.

near_partner(R, Base, S, O, Other) :-
    shared(R, _),
    once(shared_value(S, R, Base, Value, _)),
    distinct(Near, near_value(Base, S, Value, Near)),
    Near \== Value,
    limit(3, some_subject(Base, Near, O, Other)).
near_partner(R, Start, S, _, Other) :-
    overlaps(R, _),
    span(S, Start, From-To, _),
    margin(From, Margin),
    between(1, 40, _),
    any_subject(R, Other),
    span(Other, Start, OtherFrom-OtherTo, _),
    max(OtherFrom - To, From - OtherTo) =< 12 * Margin.
near_partner(R, _, _, _, Other) :-
    \+ general_knowledge,
    between(1, 12, _),
    any_subject(R, Other).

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

%!  fellows(+Variant, +S, +R, +O, -Proofs) is det.
%   True claims that differ from this one where the false ones do: the other options of an
%   exclusion.

fellows(Variant, S, R, O, Proofs) :-
    findall(Proof,
            limit(4, ( distinct(A-B, fellow(Variant, S, R, O, A-B)),
                       A-B \== S-O,
                       once(holds(A, R, B, Proof)),
                       \+ contradicted(A, R, B)
                     )),
            Proofs).

fellow(false_object, S, R, O, S-Other) :-
    link(S, R, Other, _),
    same_sort(O, Other),
    askable(Other, R, object).
fellow(false_subject, S, R, O, Other-O) :-
    (   some_subject(R, O, S, Other)
    ;   link(Other, R, O, _)
    ),
    same_sort(S, Other),
    askable(Other, R, subject).
