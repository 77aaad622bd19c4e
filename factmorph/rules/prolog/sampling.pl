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
