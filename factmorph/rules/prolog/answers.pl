/*  Open questions. One is asked only where every right answer is known.
*/

%!  answers(+S, +R, +O, -Answers) is semidet.
%   Answers is all(Values), or named(Values) if they are one place and what holds it. The
%   question then names the level of O if it has one, as in "In which country...".

answers(S, R, O, named(Values)) :-
    nesting_of(R, Nesting),
    once(( class(O, Class), noun(Class, Noun) )),
    !,
    findall(Value, ( around(S, R, Nesting, Value), goes_by(Value, Noun) ), Found),
    sort(Found, Values),
    \+ unknown_part_would_do(Nesting, Values, Noun).
answers(S, R, _, named(Values)) :-
    nesting_of(R, Nesting),
    \+ nests(R),
    closed(S, R, [Value]),
    !,
    findall(Whole, holds(Value, Nesting, Whole, _), Wholes),
    Values = [Value|Wholes].
answers(S, R, _, all(Values)) :-
    closed(S, R, Values).

closed(S, R, Values) :-
    all_values(S, R, Values, _),
    !.
closed(S, R, Values) :-
    ask_recorded(R),
    \+ doubtful(S, R),
    !,
    values(S, R, Pairs),
    pairs_keys(Pairs, Values).
closed(S, R, Values) :-
    chain(R, First, Second),
    (   ask_recorded(First)
    ->  closed(S, First, [Middle])
    ;   all_values(S, First, [Middle], _)
    ),
    closed(Middle, Second, Values).

nesting_of(R, R) :-
    nests(R).
nesting_of(R, Nesting) :-
    one_value(R),
    within(R, Nesting).
nesting_of(R, Nesting) :-
    chain(R, _, Second),
    definite(R),
    nesting_of(Second, Nesting).

%   Every place that a reply could rightly name, whatever its class.

around(S, R, Nesting, Value) :-
    (   chain(R, First, Second)
    ->  holds(S, First, Middle, _),
        (   nests(Second), Value = Middle
        ;   around(Middle, Second, Nesting, Value)
        )
    ;   holds(S, R, Known, _),
        (   Value = Known
        ;   holds(Known, Nesting, Value, _)
        )
    ;   entails(R, Nesting, same),
        holds(S, Nesting, Value, _)
    ).

goes_by(Value, Noun) :-
    class(Value, Class),
    (   noun(Class, Noun)
    ;   passes_for(Class, Other), noun(Other, Noun)
    ),
    !.

%   "England" is a right country for a town known only to be in the United Kingdom, and
%   "Brooklyn" a right birthplace for someone known only to be from New York City.

unknown_part_would_do(Nesting, Values, Noun) :-
    member(Whole, Values),
    has_part_that_goes_by(Nesting, Whole, Noun),
    \+ ( member(Part, Values), holds(Part, Nesting, Whole, _) ),
    !.

:- table has_part_that_goes_by/3.

has_part_that_goes_by(Nesting, Whole, Noun) :-
    link(Part, Nesting, Whole, _),
    goes_by(Part, Noun),
    !.
