/*  Drawing hard families: open questions, counts, superlatives and false premises.

    A count or a superlative is tally(Ask, Set, Members, Answer, Premises), where Ask is
    count(O), foremost or size, and Set is listed, class(Class) or values(Owner, R).
*/

:- dynamic
    candidate/2,        % candidate(R, S): a question about R may list S
    whole_class/2,      % whole_class(Class, Members): a class of the user's that is complete
    grouping/1,         % grouping(R): a question can speak of all the values of R at once
    turns/4.

listed_members(count, 5).
listed_members(foremost, 4).

%!  hard_draw(+Way, +R, +Need, +S, -Outcome) is det.
%   As draw/6. Each subject has a few turns at most, since it could lead endless lists.

hard_draw(Way, R, Need, S, Outcome) :-
    (   take_turn(Way, R, S)
    ->  ( hard_family(Way, R, Need, S, Family) -> Outcome = Family ; Outcome = missed )
    ;   Outcome = spent
    ).

take_turn(Way, R, S) :-
    ( retract(turns(S, R, Way, Had)) -> true ; Had = 0 ),
    Now is Had + 1,
    assertz(turns(S, R, Way, Now)),
    ( memberchk(Way, [count, foremost, whole_count]) -> Now =< 3 ; Now =< 1 ).

hard_family(asked, R, Need, S, Family) :-
    findall(O-Proof, ( holds(S, R, O, Proof), askable(O, R, object) ), Found),
    any_member(O-Proof, Found),
    family(Need, any, S, R, O, Proof, Family).
hard_family(month, R, _, S, presumed(family(Proof, none, [], all([Month])), True, Refutation)) :-
    values(S, R, [Month-Proof]),
    day_of(R, Dated),
    values(S, Dated, [Year-True]),
    nearby_year(Year, Other),
    abs(Other - Year) >= 2,
    ruled_out(S, Dated, Other, Refutation).
hard_family(inside, R, _, S, presumed(family(Proof, none, [], Answers), Whole, Refutation)) :-
    values(S, R, [Place-Whole]),
    askable(Place, R, object),
    chain(R, First, _),
    values(S, First, [Middle-Proof]),
    askable(Middle, First, object),
    answers(S, First, Middle, Answers),
    \+ contradicted(S, First, Middle),
    other_value(R, Place, _, Other),
    askable(Other, R, object),
    ruled_out(S, R, Other, Refutation).
hard_family(size, R, _, S, tally(size, values(S, R), Members, Size, Premises)) :-
    all_values(S, R, Members, Premises),
    length(Members, Size),
    Size > 0.
hard_family(foremost, R, _, S, tally(foremost, listed, [S|Others], S, Premises)) :-
    listed_members(foremost, Size),
    Wanted is Size - 1,
    nearest(R, S, Near),
    some(Wanted, Other-Proof, ( member(Other, Near), stands(S, R, Other, Proof) ), Others, Premises).
hard_family(count, R, _, S, tally(count(O), listed, Members, Count, Premises)) :-
    listed_members(count, Size),
    Most is Size - 1,
    any_between(1, Most, Count),
    Rest is Size - Count,
    counted_among(R, S, O, Likely, Unlikely),
    some(Count, In-Yes, ( member(In, Likely), stands(In, R, O, Yes) ), Ins, Proofs),
    some(Rest, Out-No, ( member(Out, Unlikely), ruled_out(Out, R, O, No) ), Outs, Refutations),
    append(Ins, Outs, Members),
    append(Proofs, Refutations, Premises).
hard_family(whole_foremost, R, _, S, tally(foremost, Set, Members, S, Premises)) :-
    whole_set(S, Set, Members, Complete),
    exclude(==(S), Members, Others),
    maplist(stands(S, R), Others, Proofs),
    append(Complete, Proofs, Premises).
hard_family(whole_count, R, _, S, tally(count(O), Set, Members, Count, Premises)) :-
    findall(Set-Members-Complete, whole_set(S, Set, Members, Complete), Sets),
    any_member(Set-Members-Complete, Sets),
    ( pairs_by(R, _) -> O = S ; values(S, R, [O-_]) ),
    askable(O, R, object),
    exclude(==(O), Members, Counted),
    maplist(settled_for(R, O), Counted, Proofs),
    include(affirms, Proofs, Affirmed),
    length(Affirmed, Count),
    ( pairs_by(R, _) -> Count > 0 ; Count > 1 ),
    \+ same_length(Affirmed, Counted),
    append(Complete, Proofs, Premises).

stands(S, R, O, Proof) :-
    once(holds(S, R, O, Proof)),
    \+ contradicted(S, R, O).

ruled_out(S, R, O, Proof) :-
    once(refuted(S, R, O, _, Proof)),
    \+ holds(S, R, O, _).

settled_for(R, O, S, Proof) :-
    once(( stands(S, R, O, Proof) ; ruled_out(S, R, O, Proof) )).

%!  some(+Size, ?Member-Proof, :Goal, -Members, -Proofs) is semidet.

some(Size, Member-Proof, Goal, Members, Proofs) :-
    findall(Member-Proof, limit(Size, distinct(Member, Goal)), Found),
    length(Found, Size),
    pairs_keys_values(Found, Members, Proofs).

%!  counted_among(+R, +S, -O, -Likely, -Unlikely) is semidet.
%   What the members are held against, and where to look for those that it does and does not fit.

counted_among(R, S, S, Near, Near) :-
    pairs_by(R, _),
    !,
    nearest(R, S, Near).
counted_among(R, S, O, [S|Alike], Others) :-
    values(S, R, [O-_]),
    askable(O, R, object),
    findall(Fellow, ( between(1, 8, _), any_holder(R, O, Fellow), same_sort(S, Fellow) ), Alike),
    findall(Other, limit(8, ( other_value(R, O, Other, _), same_sort(S, Other) )), Others).

any_candidate(R, S) :-
    atom_concat(candidates_, R, Key),
    any_of(Key, candidate(R), S).

any_holder(R, O, S) :-
    atomic_list_concat([holders, R, O], '_', Key),
    any_of(Key, holder(R, O), S).

holder(R, O, S) :-
    candidate(R, S),
    holds(S, R, O, _).

%   Another subject's value, so that common values are as common among the false as the true.

other_value(R, O, Subject, Other) :-
    between(1, 60, _),
    any_candidate(R, Subject),
    once(holds(Subject, R, Other, _)),
    Other \== O,
    same_sort(O, Other).

%!  nearest(+R, +S, -Others) is semidet.
%   A sample of the things that R can compare with S, the closest calls first. Sources
%   differ by a year often enough, and anyone can tell one century from another.

nearest(R, S, Others) :-
    pairs_by(R, Base),
    position(S, Base, Own),
    findall(Gap-Other,
            ( between(1, 150, _), any_candidate(R, Other),
              same_sort(S, Other), position(Other, Base, Position),
              Gap is abs(Position - Own),
              ( value(Base, year) -> between(2, 30, Gap) ; true )
            ),
            Pairs),
    sort(Pairs, Sorted),
    pairs_values(Sorted, Others).

position(S, Base, Position) :-
    once(fact(S, Base, Value)),
    ( integer(Value) -> Position = Value ; once(measure(Base, Value, _, Position-_)) ).

%!  whole_set(+Member, -Set, -Members, -Premises) is nondet.
%   A set of three or more that is known in full.

whole_set(Member, class(Class), Members, [proof(declared, yes(Class, complete, instance_of), [])]) :-
    whole_class(Class, Members),
    memberchk(Member, Members).
whole_set(Member, values(Owner, R), Members, Premises) :-
    grouping(R),
    distinct(Owner, link(Owner, R, Member, _)),
    \+ unnamed(Owner),
    all_values(Owner, R, Members, Premises),
    Members = [_, _, _|_].
