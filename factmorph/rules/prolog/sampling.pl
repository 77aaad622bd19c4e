/*  Drawing families: one true claim about a subject, and false ones that look like it.

    Nothing here lists a closure. Each draw derives what follows for one subject.
*/

%!  stratum(-Kind, -R, -Way) is nondet.

stratum(direct, R, any) :-
    relation(R), recorded(R), once(( has_near_misses(R) ; ask_recorded(R) )).
stratum(transitive, R, any) :-
    transitive(R), has_near_misses(R).
stratum(inverse, R, any) :-
    relation(R),
    once(( entails(Recorded, R, flipped), recorded(Recorded), has_near_misses(R) )).
stratum(negation, R, any) :-
    relation(R),
    \+ chain(R, _, _),
    has_near_misses(R).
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
    relation(R), recorded(R), has_near_misses(R).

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
%   no case could ask it, or family(Proof, Variant, Others, Answers).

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
            ;   family(Need, Kind, S, R, O, Proof, Family)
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
    between(2, 4, Steps),
    \+ link(S, R, O, _).
derivation(inverse, S, R, O, Proof) :-
    member(Rule, [inverse, symmetric]),
    Proof = proof(Rule, _, _),
    link(S, R, O, Proof),
    \+ stated(S, R, O).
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
    member(Gap-O, Nearest),
    margin(Year, Margin),
    \+ ( general_knowledge, Gap > 15 * Margin ).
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

%!  family(+Need, +Kind, +S, +R, +O, +Proof, -Family) is semidet.
%   Kind may be any. Beside the refutations, a negation family has the proofs of its fellows.

family(Need, Kind, S, R, O, Proof, family(Proof, Variant, Others, Answers)) :-
    (   answers(S, R, O, Answers),
        asks_openly(Kind, S, R, Answers)
    ->  true
    ;   Need \== open,
        Answers = none
    ),
    (   variant(Kind, S, R, O, Variant),
        refutations(Variant, Kind, S, R, O, Refutations)
    ->  true
    ;   Answers \== none,
        Variant = none,
        Refutations = []
    ),
    \+ contradicted(S, R, O),
    (   Kind == negation
    ->  fellows(Variant, S, R, O, Fellows),
        append(Refutations, Fellows, Others)
    ;   Others = Refutations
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
              \+ both_hold(Formula, Year),
              settled(Formula, Year, Found)
            ),
            Proofs),
    partition(affirms, Proofs, [Proof|_], Refutations),
    Refutations \== [].

%   "Either ... or" may be read as "not both".

both_hold(or(A, B), Year) :-
    true_in(and(A, B), Year, 1).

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
