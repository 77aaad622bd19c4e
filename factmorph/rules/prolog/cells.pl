/*  The cells of a user's table. Each is asked for its own sake, so none is left to chance.
*/

%!  cell(+R, +S, -Outcome) is det.
%   As draw/6, for what is recorded of S. The value that allows an open question is preferred.
%   A flag that is no comes with the refutation of yes, which is what its question asks.
%   A chain is a column of a joined table.

cell(R, S, Outcome) :-
    (   cell_family(R, S, Family)
    ->  Outcome = Family
    ;   Outcome = missed
    ).

cell_family(R, S, Family) :-
    chain(R, _, _),
    !,
    derivation(composite, S, R, O, Proof),
    askable(O, R, object),
    family(open, any, S, R, O, Proof, Family).
cell_family(R, S, family(Proof, none, Refutations, none)) :-
    flag_set(R, Set),
    !,
    derivation(direct, S, R, O, Proof),
    (   O == Set
    ->  Refutations = []
    ;   once(refuted(S, R, Set, _, Refutation)),
        Refutations = [Refutation]
    ).
cell_family(R, S, Family) :-
    member(Need, [open, any]),
    derivation(direct, S, R, O, Proof),
    askable(O, R, object),
    family(Need, direct, S, R, O, Proof, Family).
cell_family(R, S, family(Proof, none, [], none)) :-
    derivation(direct, S, R, O, Proof),
    \+ contradicted(S, R, O).
