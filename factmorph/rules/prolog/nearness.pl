/*  Values that could be mistaken for a true one: neighbours, relatives, contemporaries and the
    next numbers. They are only candidates, and each is still to be refuted.

    A candidate is some other subject's true value, so that its name gives nothing away.
*/

:- dynamic
    general_knowledge/0,    % a model may know these things, so a far-fetched value tests nothing
    area/2, culture/2,      % area(Place, Group)
    rung/3.                 % rung(Relation, Value, Place in the order of its values)

%!  near_value(+R, +S, +O, -Other) is nondet.
%   The nearest come first. One may come twice, and O itself may come.

near_value(R, _, Year, Other) :-
    value(R, year),
    !,
    nearby_year(Year, Other).
near_value(R, _, O, Other) :-
    next_in_order(R, O, Other).
near_value(R, S, O, Other) :-
    relative(R, S, O, Other),
    same_sort(O, Other).
near_value(R, S, O, Other) :-
    \+ only_relatives_will_do(R),
    (   placed(O)
    ->  ring(R, S, O, Mark),
        some_value(R, O, object, Mark, Other),
        moves_in_the_same_circles(R, S, O, Other)
    ;   placed(S)
    ->  ring(none, S, S, Mark),
        some_value(R, O, subject, Mark, Other)
    ;   trait(O, Mark),
        some_value(R, O, object, Mark, Other)
    ).
near_value(R, S, O, Other) :-
    \+ ( general_knowledge, ( placed(O) ; placed(S) ; among_their_own(R) ) ),
    (   some_value(R, O, object, anywhere, Other)
    ;   once(( nesting_of(R, _), class(O, Class), level(Class, _) )),
        between(1, 6, _),
        any_of(Class, member_of(Class), Other)
    ).

member_of(Class, Entity) :-
    profile_class(Profile, Class),
    profile(Entity, Profile).

%!  among_their_own(+R) is semidet.
%   R ties people to people, and not by a comparison.

:- table among_their_own/1.

among_their_own(R) :-
    \+ pairs_by(R, _),
    marks(Born, birth),
    end_class(Born, subject, Person),
    end_class(R, subject, Person),
    end_class(R, object, Person),
    !.

% Years and numbers

%   Four values in a row, of which the true one is any. Were it always in the middle, or further
%   from the rest than they are from each other, that would tell it.

nearby_year(Year, Other) :-
    Earlier is Year - 9,
    margin(Earlier, Margin),
    latest_year(Latest),
    Later is (Latest - Year) // Margin,
    steps_around(3, Later, Steps),
    member(Step, Steps),
    Other is Year + Step * Margin,
    Other * Year > 0.

next_in_order(R, Value, Other) :-
    rung(R, Value, Place),
    aggregate_all(count, ( between(1, 3, Up), Above is Place + Up, rung(R, _, Above) ), Higher),
    steps_around(Place, Higher, Steps),
    member(Step, Steps),
    Near is Place + Step,
    rung(R, Other, Near).

steps_around(RoomBelow, RoomAbove, Steps) :-
    Most is min(3, RoomBelow),
    Least is min(Most, max(0, 3 - RoomAbove)),
    any_between(Least, Most, Below),
    any_member(Order, [[-1, 1, -2, 2, -3, 3], [1, -1, 2, -2, 3, -3]]),
    findall(Step,
            ( member(Step, Order), Step >= -Below, Step =< 3 - Below ),
            Steps).

% Relatives

%!  relative(+R, +S, +O, -Other) is nondet.
%   A short walk from O along the broadest relation that R states: to an uncle for a father, and
%   to the ruler before for a predecessor.

relative(R, S, O, Other) :-
    once(tie_of(R, Tie)),
    member(Length, [1, 1, 2, 2, 2, 2, 3, 3, 3, 4]),
    walk(Length, Tie, O, Other),
    \+ ( among_their_own(Tie), by_marriage(Tie, S, O, Other) ),
    could_be_a_value(R, Other).

%   Many people's sex is not recorded, and only somebody's mother is sure to pass for one.

could_be_a_value(R, Other) :-
    (   chain(R, _, Second)
    ->  could_be_a_value(Second, Other)
    ;   one_value(R), among_their_own(R)
    ->  once(link(_, R, Other, _))
    ;   true
    ).

tie_of(R, Tie) :-
    chain(R, _, Second),
    !,
    tie_of(Second, Tie).
tie_of(R, Tie) :-
    \+ ( ( Broad = R ; entails(R, Broad, _) ), nests(Broad) ),
    (   entails(R, Tie, _), transitive(Tie)
    ;   Tie = R, end_class(R, subject, Class), end_class(R, object, Class)
    ).

walk(0, _, Here, Here) :-
    !.
walk(Length, Tie, Here, End) :-
    findall(Next, ( link(Here, Tie, Next, _) ; link(Next, Tie, Here, _) ), Around),
    any_member(Next, Around),
    Left is Length - 1,
    walk(Left, Tie, Next, End).

%   A stepfather may pass for a parent, and a wife could not.

by_marriage(Tie, S, _, Other) :-
    transitive(Tie),
    link(Child, Tie, S, _),
    link(Child, Tie, Other, _),
    !.
by_marriage(Tie, S, O, Other) :-
    member(Child-Parent, [S-Other, Other-S]),
    link(Child, Tie, Known, _),
    Known \== O,
    symmetric(Couple),
    link(Known, Couple, Parent, _),
    !.

% Rings

%!  mark(+Entity, -Mark) is nondet.
%   Where Entity lies: in a whole, in an area or in an age.

mark(Entity, Mark) :-
    wholes(Entity, Wholes),
    member(Whole, Wholes),
    ( Mark = Whole ; area(Whole, Mark) ).
mark(Entity, Culture) :-
    culture(Entity, Culture).
mark(Entity, Age) :-
    age(Entity, Age).

placed(Entity) :-
    ( wholes(Entity, [_|_]) ; age(Entity, _) ),
    !.

%!  ring(+R, +S, +O, -Mark) is nondet.
%   The marks that a value near O would have, nearest first.

ring(R, S, O, Mark) :-
    wholes(O, Wholes),
    (   append(_, [Lowest|Higher], Wholes),
        class(Lowest, Class),
        level(Class, Separation)
    ->  (   % Nothing inside the lowest level can be shown to lie apart from O.
            \+ nesting_of(R, _),
            Mark = Lowest
        ;   beside(S, O, Lowest, Mark)
        ;   Separation == siblings,
            % A person may come from any state, but Tallahassee could not be in Hawaii.
            \+ ( area(Lowest, _), wholes(S, [_|_]) ),
            member(Mark, Higher)
        )
    ;   (   % Rivers that share only a sea may lie a continent apart.
            member(Mark, Wholes),
            ( Mark == O ; \+ area(Mark, _) )
        ;   beside(S, O, O, Mark)
        )
    ).
ring(_, _, O, Mark) :-
    age(O, Age),
    member(Step, [0, -1, 1]),
    Mark is Age + Step.

beside(S, O, Place, Group) :-
    findall(Found,
            ( area(Place, Found) ; Place == O, wholes(S, []), culture(Place, Found) ),
            Groups),
    Groups \== [],
    between(1, 2, _),
    any_member(Group, Groups).

%!  wholes(+Entity, -Wholes) is det.
%   Entity and all that lies above it, nearest first. Empty if it is no part of a hierarchy.

:- dynamic known_wholes/2.

wholes(Entity, Wholes) :-
    (   known_wholes(Entity, Known)
    ->  true
    ;   find_wholes(Entity, Known),
        assertz(known_wholes(Entity, Known))
    ),
    Wholes = Known.

find_wholes(Entity, Wholes) :-
    findall(Steps-Whole,
            ( hierarchy(Entity, subject, R), reaches(Entity, R, Whole, Steps, _) ),
            Found),
    keysort(Found, Sorted),
    pairs_values(Sorted, Above),
    (   ( Above \== [] ; area(Entity, _) ; hierarchy(Entity, object, R), link(_, R, Entity, _) )
    ->  Wholes = [Entity|Above]
    ;   Wholes = []
    ).

hierarchy(Entity, End, R) :-
    profile(Entity, Profile),
    hierarchies(Profile, End, Relations),
    member(R, Relations).

:- table hierarchies/3.

hierarchies(Profile, End, Relations) :-
    once(profile(Entity, Profile)),
    findall(R,
            ( ( nests(R) ; acyclic(R), \+ ( nests(R) ; chain(R, _, _) ; among_their_own(R) ) ),
              fits(Entity, R, End),
              once(link(_, R, _, _))
            ),
            Relations).

%   An age is twenty years, or a century before 1500.

age(Entity, Age) :-
    first_year(Entity, Year),
    margin(Year, Margin),
    Age is (Year - 1500) div (10 * Margin).

first_year(Entity, Year) :-
    value(R, year),
    \+ ( chain(R, _, _) ; until(_, R) ),
    fact(Entity, R, Year),
    !.

%   Whoever is proved no ancestor by the order of births is the younger of the two.

:- table only_relatives_will_do/1.

only_relatives_will_do(R) :-
    general_knowledge,
    among_their_own(R),
    \+ definite(R),
    forall(way(R, Way), memberchk(Way, [order, time])).

%   To be of the same age is not enough. A father needs a country or a house in common with the
%   true one, and the discoverer of a moon is best replaced by that of another moon.

moves_in_the_same_circles(R, S, O, Other) :-
    (   among_their_own(R)
    ->  once(( circle(O, Circle), circle(Other, Circle) ))
    ;   wholes(O, [])
    ->  once(some_subject(R, Other, S, _))
    ;   true
    ).

circle(Entity, Circle) :-
    trait(Entity, Value),
    (   wholes(Value, Wholes), last(Wholes, Top)
    ->  Circle = Top
    ;   Circle = Value
    ).

trait(Entity, Value) :-
    relation(R),
    \+ value(R, _),
    fact(Entity, R, Value).

% The true claims of a relation, by their marks

%!  some_value(+R, +Like, +End, +Mark, -Value) is nondet.
%   Values of the sort of Like, from claims whose End has the mark.

some_value(R, Like, End, Mark, Value) :-
    sort_of(Like, Sort),
    some_of(R, [End, Sort, Mark], Value).

%!  some_subject(+R, +Value, +Like, -S) is nondet.
%   Subjects of the sort of Like that have the value.

some_subject(R, Value, Like, S) :-
    sort_of(Like, Sort),
    some_of(R, [having, Sort, Value], S).

some_of(R, Parts, Member) :-
    ( shelved(R) -> true ; shelve(R) ),
    atomic_list_concat([R|Parts], /, Key),
    nb_current(Key, Members),
    compound_name_arity(Members, _, Size),
    Tries is min(Size, 8),
    any_between(1, Size, First),
    any_between(1, Size, Drawn),
    once(( between(Drawn, inf, Stride), gcd(Stride, Size) =:= 1 )),
    between(1, Tries, Try),
    Index is (First + Try * Stride) mod Size + 1,
    arg(Index, Members, Member).

sort_of(Value, Sort) :-
    (   profile(Value, Profile)
    ->  profile_sort(Profile, Sort)
    ;   Sort = year
    ).

:- dynamic shelved/1.

%   Of a large relation an even sample is enough. Each year is the value of only a few, and a
%   user's rule has a limited number of steps for one draw.

shelve(R) :-
    assertz(shelved(R)),
    collection(R, subject(R), Subjects),
    compound_name_arity(Subjects, _, Size),
    ( ruled(R) -> Most = 100 ; value(R, year) -> Most = 10_000 ; Most = 1500 ),
    Stride is Size // Most + 1,
    findall(O-S,
            ( arg(Index, Subjects, S), Index mod Stride =:= 0, holds(S, R, O, _) ),
            Claims),
    sort(Claims, ByValue),
    group_pairs_by_key(ByValue, Values),
    findall(Parts-Member, ( member(O-Having, Values), on_shelf(R, O, Having, Parts, Member) ), All),
    keysort(All, Sorted),
    group_pairs_by_key(Sorted, Shelves),
    forall(member(Parts-Members, Shelves),
           ( atomic_list_concat([R|Parts], /, Key),
             compound_name_arguments(Shelf, members, Members),
             nb_setval(Key, Shelf)
           )).

%   A common value is drawn more often than a rare one, yet not so often that no other is.

on_shelf(_, O, Having, [having, Sort, O], S) :-
    member(S, Having),
    sort_of(S, Sort).
on_shelf(R, O, Having, [End, Sort, Mark], O) :-
    \+ value(R, year),
    askable(O, R, object),
    sort_of(O, Sort),
    length(Having, Count),
    Copies is min(Count, 8),
    (   placed(O)
    ->  End = object,
        ( mark(O, Mark) ; \+ general_knowledge, Mark = anywhere ),
        between(1, Copies, _)
    ;   End = object,
        ( trait(O, Mark) ; Mark = anywhere ),
        between(1, Copies, _)
    ;   End = subject,
        member(S, Having),
        mark(S, Mark)
    ).
