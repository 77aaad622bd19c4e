/*  Drawing families: one true claim about a subject, and false ones that look like it.

    Nothing here lists a closure. Each draw derives what follows for one subject.
*/

%!  stratum(-Kind, -R, -Way) is nondet.

stratum(direct, R, any) :-
    relation(R), recorded(R), once(( way(R, _) ; ask_recorded(R) )).
stratum(transitive, R, any) :-
    transitive(R), once(way(R, _)).
stratum(inverse, R, any) :-
    relation(R),
    once(( entails(Recorded, R, flipped), recorded(Recorded), way(R, _) )).
stratum(negation, R, Way) :-
    relation(R),
    \+ chain(R, _, _),
    way(R, Way).
stratum(composite, R, any) :-
    relation(R),
    once(( chain(R, _, _) ; shared(R, _) ; ruled(R) )).
stratum(temporal, R, any) :-
    ( ordering(R, _, _) ; overlaps(R, _) ).
stratum(temporal, R, Shape) :-
    until(R, _),
    shape(Shape, _, _, _, _).
stratum(comparison, R, any) :-
    ranking(R, _, _).
stratum(nonexistent, R, any) :-
    relation(R), recorded(R), once(( complete_class(_) ; complete(R) )).
stratum(false_premise, R, any) :-
    relation(R), recorded(R), once(way(R, _)).

recorded(R) :-
    once(fact(_, R, _)).

%!  subject(+R, -S) is nondet.
%   S is worth trying as a subject of R.

subject(R, S) :-
    starts(R, S),
    askable(S, R, subject).

starts(R, S) :-
    (   ( chain(R, Base, _) ; pairs_by(R, Base) )
    ->  starts(Base, S)
    ;   ruled(R)
    ->  profile(S, _),
        fits(S, R, subject),
        bounded(holds(S, R, _, _))
    ;   link(S, R, _, _)
    ).

pairs_by(R, Base) :-
    ( shared(R, Base) ; ordering(R, Base, _) ; overlaps(R, Base) ; ranking(R, Base, _) ).

any_subject(R, S) :-
    any_of(R, subject(R), S).

askable(Value, R, object) :-
    flag_set(R, Set),
    !,
    Value == Set.
askable(Entity, R, End) :-
    \+ unnamed(Entity),
    fits(Entity, R, End).

%!  draw(+Kind, +R, +Way, +Need, +S, -Outcome) is det.
%   Try one claim about S that has not been tried. Outcome is spent if there is none, missed if
%   no case could ask it, or family(Proof, Variant, Refutations, Answers).

:- dynamic tried/5.

draw(temporal, R, Shape, _, S, Outcome) :-
    Shape \== any,
    !,
    (   formula_family(Shape, R, S, Family)
    ->  Outcome = Family
    ;   Outcome = missed
    ).
draw(Kind, R, Way, Need, S, Outcome) :-
    (   fresh_claim(Kind, R, Way, S, O, Proof)
    ->  assertz(tried(S, R, O, Kind, Way)),
        (   (   unanswerable(Kind)
            ->  controlled_family(Kind, S, R, O, Proof, Family)
            ;   family(Need, Way, S, R, O, Proof, Family)
            )
        ->  Outcome = Family
        ;   Outcome = missed
        )
    ;   Outcome = spent
    ).

fresh_claim(Kind, R, Way, S, O, Proof) :-
    pairs_by(R, Base),
    !,
    partner(R, Base, S, O),
    \+ tried(S, R, O, Kind, Way),
    askable(O, R, object),
    holds(S, R, O, Proof).
fresh_claim(Kind, R, Way, S, O, Proof) :-
    findall(O-Proof,
            ( derivation(Kind, S, R, O, Proof),
              \+ tried(S, R, O, Kind, Way),
              askable(O, R, object)
            ),
            Found),
    any_member(O-Proof, Found).

derivation(direct, S, R, O, Proof) :-
    Proof = proof(fact, _, _),
    link(S, R, O, Proof).
derivation(Kind, S, R, O, Proof) :-
    unanswerable(Kind),
    derivation(direct, S, R, O, Proof).
derivation(transitive, S, R, O, Proof) :-
    reaches(S, R, O, Steps, Proof),
    between(2, 4, Steps).
derivation(inverse, S, R, O, Proof) :-
    member(Rule, [inverse, symmetric]),
    Proof = proof(Rule, _, _),
    link(S, R, O, Proof),
    \+ fact(S, R, O).
derivation(negation, S, R, O, Proof) :-
    holds(S, R, O, Proof),
    \+ ( transitive(R), reaches(S, R, O, Steps, _), Steps > 4 ).
derivation(composite, S, R, O, Proof) :-
    holds(S, R, O, Proof),
    \+ link(S, R, O, _).

%   Dates centuries apart are no test, so of several partners the nearest is tried first.

partner(R, Dated, S, O) :-
    ordering(R, _, _),
    !,
    fact(S, Dated, Year),
    findall(Gap-Other,
            ( between(1, 8, _), any_subject(R, Other),
              fact(Other, Dated, OtherYear), Gap is abs(Year - OtherYear)
            ),
            Pairs),
    keysort(Pairs, Nearest),
    member(_-O, Nearest).
partner(R, _, S, O) :-
    ranking(R, _, _),
    !,
    between(1, 20, _),
    any_subject(R, O),
    same_sort(S, O).
partner(R, _, _, O) :-
    between(1, 20, _),
    any_subject(R, O).
partner(R, Base, S, O) :-
    shared(R, _),
    ( chain(Base, Step, _) -> true ; Step = Base ),
    link(S, Step, Value, _),
    findall(Other, link(Other, Step, Value, _), Others),
    between(1, 8, _),
    any_member(O, Others).

family(Need, Way, S, R, O, Proof, family(Proof, Variant, Refutations, Answers)) :-
    within_reach(Way, S, O),
    (   answers(S, R, O, Answers)
    ->  true
    ;   Need \== open,
        Answers = none
    ),
    (   variant(S, R, Way, Variant),
        refutations(Variant, Way, S, R, O, Refutations)
    ->  true
    ;   Way == any,
        Answers \== none,
        Variant = none,
        Refutations = []
    ),
    \+ contradicted(S, R, O).

%   Nothing lies apart from a place whose level is not known, so no rival is looked for.

within_reach(Way, S, O) :-
    (   separation(Separation, Way)
    ->  once(( nests(Nesting), member(End, [O, S]),
               at_level(End, Nesting, Class, _, _), level(Class, Separation)
             ))
    ;   true
    ).

%   Screening finds the contradictions among facts. These are those that rules add.

contradicted(S, R, O) :-
    refuted(S, R, O, _, _).
contradicted(S, R, _) :-
    one_value(R),
    values(S, R, [_, _|_]).

%!  shape(?Name, ?First, ?Last, ?Spans, -Formula) is nondet.

shape(finally,     First, Last, [A],    finally(First, Last, A)).
shape(globally,    First, Last, [A],    globally(First, Last, A)).
shape(next,        _,     _,    [A],    next(A)).
shape(until,       First, Last, [A, B], until(First, Last, A, B)).
shape(not,         _,     _,    [A],    not(A)).
shape(and,         _,     _,    [A, B], and(A, B)).
shape(or,          _,     _,    [A, B], or(A, B)).
shape(finally_and, First, Last, [A, B], finally(First, Last, and(A, B))).
shape(globally_or, First, Last, [A, B], globally(First, Last, or(A, B))).
shape(next_and,    _,     _,    [A, B], next(and(A, B))).
shape(not_finally, First, Last, [A],    not(finally(First, Last, A))).
shape(not_or,      _,     _,    [A, B], not(or(A, B))).

formula_family(Shape, R, S, family(Proof, false_year, Refutations, none)) :-
    span(S, R, From-To, _),
    Reach is max(4, (To - From) // 3),
    any_between(2, Reach, First),
    any_between(2, Reach, Length),
    Last is First + Length,
    shape(Shape, First, Last, Spans, Formula),
    spans(Spans, R, S, From-To, Reach),
    Earliest is max(1, From - 2 * Reach),
    latest_year(Now),
    Latest is min(Now - Last, To + 2 * Reach),
    Earliest < Latest,
    findall(Found,
            ( distinct(Year, ( between(1, 16, _), any_between(Earliest, Latest, Year) )),
              settled(Formula, Year, Found)
            ),
            Proofs),
    partition(affirms, Proofs, [Proof|_], Refutations),
    Refutations \== [].

spans([during(S, R)], R, S, _, _).
spans([during(S, R), during(Other, R)], R, S, From-To, Reach) :-
    between(1, 30, _),
    any_subject(R, Other),
    Other \== S,
    span(Other, R, OtherFrom-OtherTo, _),
    OtherFrom < To + Reach,
    From < OtherTo + Reach,
    !.

affirms(proof(_, yes(_, _, _), _)).
