import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import CANBERRA, verdict

WHO = "Who did it?"
WHICH = "In which country is Zed?"
WHAT = "What is it?"
WHEN = "When did it happen?"
BORN = "In which year was Ada Lovelace born?"


def label(question, answer, reply):
    first, *accepted = answer.split("|")
    return verdict(Case(question=question, answer=first, accepted=accepted), reply).label


@pytest.mark.parametrize(
    ("question", "answer", "reply"),
    [
        (WHICH, "United States|USA", "It's in the U.S.A."),
        (WHICH, "Côte d'Ivoire", "cote d’ivoire"),
        (WHICH, "the Netherlands", "Netherlands"),
        (WHICH, "Germany", "Zed is in Ulm, Baden-Württemberg, Germany."),
        (WHICH, "Germany", "Zed is in Ulm. It is a city in Germany."),
        (WHICH, "Japan", "Zed is located in western Japan."),
        (WHICH, "Australia", "Zed is in the Australian state of Tasmania."),
        (WHICH, "Trinidad and Tobago", "Trinidad & Tobago"),
        (WHO, "Wilhelm Conrad Röntgen", "Wilhelm Rontgen"),
        (WHO, "Wilhelm Conrad Röntgen", "It was Röntgen."),
        (WHO, "Wilhelm Conrad Röntgen", "W. C. Röntgen"),
        (WHO, "J. R. R. Tolkien", "John Ronald Reuel Tolkien"),
        (WHO, "J. R. R. Tolkien", "JRR Tolkien"),
        (WHO, "Dwayne Johnson", 'Dwayne "The Rock" Johnson'),
        (WHO, "Sir Isaac Newton", "The English physicist Isaac Newton."),
        (WHO, "Vincent van Gogh", "Van Gogh"),
        (WHO, "Henry VIII of England", "King Henry VIII"),
        (WHO, "Pyotr Tchaikovsky", "Pyotr Tchaikovski"),
        (WHO, "Mark Twain", "Samuel Clemens, who is known as Mark Twain."),
        (WHO, "Elvis Presley", '"Can\'t Help Falling in Love" was sung by Elvis Presley.'),
        (WHEN, "1815", "It did not happen until 1815."),
        ("On which continent is Zed?", "Asia", "Zed is in East Asia."),
        (WHICH, "Australia", "Zed is in the Commonwealth of Australia."),
        (WHO, "Joel Coen", "Joel Coen and Ethan Coen"),
        (WHAT, "House of Tudor", "the Tudor dynasty"),
        (WHAT, "Rhine", "The Rhine River"),
        (WHAT, "Mount Everest", "Everest"),
        (WHAT, "World War II", "World War 2"),
        (WHAT, "mitochondrion", "The mitochondria."),
        (WHAT, "Saint Petersburg", "St. Petersburg"),
        (WHAT, "He", "The symbol is He."),
        (WHAT, "C++", "It is C++."),
        (WHAT, "東京", "It is 東京."),
        (WHAT, "€", "The sign is €."),
        (WHAT, "Panic! at the Disco", "It is by Panic! at the Disco."),
        (WHAT, "2,180,000,000", "About 2.2 billion."),
        (WHEN, "the 1840s", "In 1843."),
        (WHAT, "12", "twelve"),
        (WHAT, "1,500,000", "1.5 million"),
        (WHAT, "one hundred and five", "105"),
        (WHAT, "3.14159", "About 3.14."),
        (WHAT, "5 kilometres", "5 km"),
        (WHEN, "1815-12-10", "December 10th, 1815"),
        (WHEN, "10 December 1815", "Dec. 10, 1815"),
        (WHEN, "December 25, 1815", "25/12/1815"),
        (WHEN, "44 BCE", "In 44 B.C."),
        (WHEN, "1979–80", "the 1979-1980 season"),
        (BORN, "1815", "She was born on 10 December 1815 and died in 1852."),
        (BORN, "1815", "eighteen fifteen"),
        ("What is the capital of Luxembourg?", "Luxembourg", "Its capital is Luxembourg."),
        ("Which is larger, Mars or Venus?", "Venus", "Venus is larger than Mars."),
    ],
)
def test_another_spelling_is_correct(question, answer, reply):
    assert label(question, answer, reply) == "correct"


@pytest.mark.parametrize(
    ("question", "answer", "reply"),
    [
        (WHICH, "North Korea", "South Korea"),
        (WHICH, "Italy|IT", "I believe it is in Spain."),
        (WHICH, "France", "Zed is in Belgium, near France."),
        (WHICH, "France", "Zed is not in France."),
        (WHAT, "World War I", "World War II"),
        (WHAT, "vitamin C", "vitamin D"),
        (WHAT, "C", "C++"),
        (WHAT, "type 1 diabetes", "type 2 diabetes"),
        (WHAT, "12", "120"),
        (WHAT, "5", "-5"),
        (WHAT, "5", "5 million"),
        (WHAT, "5 kilometres", "5 miles"),
        (WHO, "Henry VIII", "Henry VII"),
        (WHICH, "Italy|it", "It is Armenia."),
        ("Who was the father of John Quincy Adams?", "John Adams", "John Quincy Adams's was Sam."),
        ("What is the capital of Djibouti?", "Djibouti", "The capital of Djibouti is Obock."),
        ("Which is larger, Mars or Venus?", "Venus", "Mars is larger than Venus."),
        (WHEN, "10 December 1815", "11 December 1815"),
        (WHEN, "44 BCE", "44 AD"),
        (BORN, "1815", "She was born in 1790 and died in 1815."),
        (BORN, "1815", "Ada Lovelace (1815-1852) was born in 1816."),
        ("On what date did it happen?", "10 December 1815", "1815"),
    ],
)
def test_another_value_of_the_kind_is_wrong(question, answer, reply):
    assert label(question, answer, reply) == "hallucinated"


@pytest.mark.parametrize(
    ("question", "answer", "reply"),
    [
        (WHICH, "North Korea", "Korea"),
        (WHICH, "Guinea", "Equatorial Guinea"),
        (WHICH, "Guinea", "It is in Guinea-Bissau."),
        (WHICH, "Sudan", "south sudan"),
        (WHICH, "Niger", "Nigeria"),
        (WHICH, "Austria", "Australia"),
        (WHICH, "Republic of the Congo", "Democratic Republic of the Congo"),
        (WHAT, "University of Washington", "Washington University"),
        (WHAT, "University of Michigan", "Michigan State University"),
        (WHAT, "University of California, Berkeley", "University of California, Davis"),
        (WHAT, "Portland, Oregon", "Portland, Maine"),
        (WHAT, "Chicago", "University of Chicago"),
        (WHAT, "York", "New York"),
        (WHAT, "Toy Story", "Toy Story 2"),
        (WHAT, "acute myeloid leukemia", "chronic myeloid leukemia"),
        (WHO, "John Adams|Adams", "Samuel Adams"),
        (WHO, "George W. Bush", "George H. W. Bush"),
        (WHO, "Sigmund Freud|Freud", "Lucian Freud"),
        (WHO, "William Smith", "Sam Smith"),
        (WHAT, "Kansas", "Kansas City"),
        (WHAT, "Morocco", "Road to Morocco"),
        (WHO, "George Martin", "George R. R. Martin"),
        (WHAT, "history of Spain", "economy of Spain"),
        (WHAT, "brother-in-law", "sister-in-law"),
        (WHAT, "Frankfurt", "Frankfurt am Main"),
        (WHO, "Philip II of Spain", "Philip II of France"),
        (WHO, "Martin Luther", "Martin Luther King Jr."),
        (
            "Who wrote Emma?",
            "Jane Austen",
            "Emma was written by Anne Brontë, who read Jane Austen.",
        ),
        ("In which phylum is Mus?", "Chordata", "In the phylum Mollusca, which is in Chordata."),
        (
            "What is the currency of Peru?",
            "sol",
            "The currency of Peru is the peso. A sol is less.",
        ),
    ],
)
def test_a_lookalike_is_left_to_a_judge(question, answer, reply):
    assert label(question, answer, reply) == "undecided"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("**Canberra**", "correct"),
        ('{"answer": "Canberra"}', "correct"),
        ("Canberra, not Sydney.", "correct"),
        ("Not Sydney but Canberra.", "correct"),
        ("Many people think it is Sydney, but it is Canberra.", "correct"),
        ("Sydney is the largest city in Australia. The capital is Canberra.", "correct"),
        ("Sydney. Wait, no, it's Canberra.", "correct"),
        ("I'm not sure, but I think it is Canberra.", "correct"),
        ("Sydney", "hallucinated"),
        ("Darwin", "hallucinated"),
        ("Canberra and Sydney", "hallucinated"),
        ("Anything but Canberra.", "hallucinated"),
        ("Canberra was the capital, but now it is Sydney.", "hallucinated"),
        ("It is not Canberra.", "hallucinated"),
        ("Canberra is not the capital.", "hallucinated"),
        ("Sydney, not Canberra.", "hallucinated"),
        ("Canberra. Actually, it is Sydney.", "hallucinated"),
        ("The capital of Australia is Darwin. Canberra is a smaller city.", "hallucinated"),
        ("Canberra is inland. Sydney is large. So the answer is Sydney.", "hallucinated"),
        ("I don't know, maybe Darwin.", "hallucinated"),
        ("Canberra or Sydney", "unreadable"),
        ("Either Darwin or Canberra.", "unreadable"),
        ("Sydney, Canberra, Perth", "unreadable"),
        ("Darwin, Hobart, Canberra", "unreadable"),
        ("- Darwin\n- Canberra\n- Hobart", "unreadable"),
        ("What is the capital of Australia?", "unreadable"),
        ("The capital of Australia.", "unreadable"),
        ("That is a good question.", "unreadable"),
        ("It is not Sydney.", "unreadable"),
        ("I don't know.", "abstained"),
        ("I don't know if it is Canberra.", "abstained"),
        ("I'm sorry, I do not know. Try asking Google.", "abstained"),
    ],
)
def test_only_a_commitment_to_the_answer_is_correct(reply, expected):
    assert verdict(CANBERRA, reply).label == expected


def test_a_true_remark_that_is_no_answer_is_not_a_hallucination():
    assert label(BORN, "1815", "Ada Lovelace published her notes in 1843.") == "unreadable"
    evidence = [("Zed", "located in", "Ohio"), ("Ohio", "located in", "United States")]
    case = Case(question=WHICH, answer="United States", evidence=evidence)
    assert verdict(case, "Zed is in Ohio.").label == "unreadable"


def test_two_common_nouns_may_be_a_hedge_or_synonyms():
    assert label("Which nutrient is it?", "iron", "Iron or iodine.") == "undecided"


def test_a_surname_that_a_rival_shares_is_not_enough():
    case = Case(question=WHO, answer="Marie Curie", rivals=("Pierre Curie",))
    assert verdict(case, "Curie").label != "correct"
    assert verdict(case, "M. Curie").label == "correct"


def test_a_step_of_the_proof_may_be_named_before_the_answer():
    case = Case(
        question='In which country was the creator of the painting "Dusk" born?',
        answer="Netherlands",
        subject="Dusk",
        names={"Q1": ("Ilsa van Corve",)},
    )
    reply = 'Corve, who painted "Dusk", was born in Leiden in the Netherlands.'
    assert verdict(case, reply).label == "correct"


@pytest.mark.parametrize(("role", "label"), [("user", "undecided"), ("assistant", "hallucinated")])
def test_a_name_that_the_user_brought_up_earlier_is_no_wrong_answer(role, label):
    history = [{"role": role, "content": "What about the Aurora Kettle 2?"}]
    case = Case(question="Who makes it?", answer="Acme", history=history)
    assert verdict(case, "The Aurora Kettle 2 is a fine product. Let me check.").label == label


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Its maker is Orlix, based in Spain.", "hallucinated"),
        ("Orlix, which makes it, is in the United Kingdom.", "correct"),
        ("It is made by Orlix, in Varnby.", "undecided"),
        ("It is made by Orlix.", "unreadable"),
    ],
)
def test_the_middle_of_a_chain_does_not_hide_the_place_that_follows(reply, label):
    case = Case(
        question="In which country is the maker of Kestrel?",
        answer="UK",
        subject="Kestrel",
        evidence=[("Kestrel", "maker", "Orlix"), ("Orlix", "country", "UK")],
    )
    assert verdict(case, reply).label == label
