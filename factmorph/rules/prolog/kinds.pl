/*  The one kind of reasoning that a claim is asked under, be it true or false.

    It depends on the facts alone, so no seed puts a question under two kinds. Negation needs no
    rule here, since its questions are the only ones with a "not" in them.
*/

%!  belongs_to(+Kind, +S, +R, +O) is semidet.

belongs_to(Kind, S, R, O) :-
    (   memberchk(Kind, [direct, inverse, transitive, composite]),
        \+ pairs_by(R, _),
        \+ chain(R, _, _)
    ->  kind(S, R, O, Owner),
        Owner == Kind
    ;   true
    ).

%   A false claim goes with the true ones that it is a variant of. "Kyoto's country is Japan" is
%   asked in the words of "located in", and so has the same kind.

kind(S, R, O, Kind) :-
    within(R, Nesting),
    entails(R, Nesting, same),
    !,
    kind(S, Nesting, O, Kind).
kind(S, R, O, Kind) :-
    sort_of(O, Sort),
    (   true_kind(S, R, O, Kind)
    ->  true
    ;   \+ value(R, _), true_kind(O, R, S, Kind)
    ->  true
    ;   kinds_of_values(S, R, Sort, Kinds),
        (   Kinds = [Kind]
        ->  true
        ;   link(Other, R, O, _), same_sort(S, Other)
        ->  true_kind(Other, R, O, Kind)
        ;   ( ruled(R) -> Plainest = composite ; Plainest = direct ),
            append(Kinds, [Plainest], [Kind|_])
        )
    ).

true_kind(S, R, O, Kind) :-
    (   stated(S, R, O)
    ->  Kind = direct
    ;   link(S, R, O, _)
    ->  Kind = inverse
    ;   holds(S, R, O, _)
    ->  ( ruled(R) -> Kind = composite ; Kind = transitive )
    ).

stated(S, R, O) :-
    ( Recorded = R ; entails(Recorded, R, same) ),
    fact(S, Recorded, O),
    !.

:- table kinds_of_values/4.

kinds_of_values(S, R, Sort, Kinds) :-
    findall(Kind, ( holds(S, R, O, _), sort_of(O, Sort), true_kind(S, R, O, Kind) ), All),
    sort(All, Kinds).

%!  asks_openly(+Kind, +S, +R, +Answers) is semidet.
%   An open question has the plainest kind among its right answers.

asks_openly(Kind, S, R, Answers) :-
    arg(1, Answers, Values),
    member(Plainer, [direct, inverse, composite, transitive]),
    member(Value, Values),
    \+ \+ ( holds(S, R, Value, _), belongs_to(Plainer, S, R, Value) ),
    !,
    ( Kind == Plainer ; Kind == any ; chain(R, _, _) ; pairs_by(R, _) ),
    !.
