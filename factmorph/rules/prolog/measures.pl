/*  Prices, measures and full dates.

    measure(R, Value, Scale, Low-High) places a value of R on a scale, with the leeway that
    rounding needs. Values on different scales, such as two currencies, are never compared.
*/

measured(R) :-
    ( value(R, amount) ; value(R, date) ),
    !.

lies_below(R, Small, Large) :-
    measure(R, Small, Scale, _-High),
    measure(R, Large, Scale, Low-_),
    High < Low.

%!  ranked(+Conclusion, -Proof) is semidet.
%   A thing with several prices is neither cheaper nor dearer.

ranked(Conclusion, proof(Rule, Conclusion, [ProofS, ProofO])) :-
    Conclusion =.. [Answer, S, R, O],
    ranking(R, Base, Wanted),
    only_recorded(S, Base, ValueS, ProofS),
    only_recorded(O, Base, ValueO, ProofO),
    (   lies_below(Base, ValueS, ValueO)
    ->  Rule = less
    ;   lies_below(Base, ValueO, ValueS),
        Rule = more
    ),
    (   Rule == Wanted
    ->  Answer = yes
    ;   Answer = no
    ).

only_recorded(S, R, Value, Proof) :-
    values(S, R, [Value-Proof]),
    \+ doubtful(S, R).

ranking(R, Base, less) :- less(R, Base).
ranking(R, Base, more) :- more(R, Base).
