"""The English words by which a heading is put into a question."""

from factmorph.text.words import word_set

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*,? \d"

SHORT_FORMS = {
    **{"amt": "amount", "approx": "approximate"},
    **{"avg": "average", "dept": "department", "desc": "description", "dia": "diameter"},
    **{"dob": "date of birth", "eps": "episode", "ht": "height"},
    **{"mfr": "manufacturer", "nat": "nationality", "nr": "number", "num": "number"},
    **{"no.": "number", "#": "number", "№": "number", "pct": "percentage", "pop": "population"},
    **{"pos": "position", "pts": "points", "qty": "quantity", "reg.": "regular", "rnd": "round"},
    **{"tel": "telephone number", "temp": "temperature", "vol": "volume", "wt": "weight"},
    **{"yds": "yards", "yr": "year", "airdate": "air date", "yrs": "years", "%": "percentage"},
}
"""Single words with one meaning: "att" may be attendance or attempts, so it stays as it is."""

NOUNS_FOR = {
    **{"boil": "boiling point", "melt": "melting point", "no": "number"},
    **{"price from": "starting price", "starting at": "starting price", "tv": "TV channel"},
    **{"date from": "start date", "date until": "end date", "date to": "end date"},
    **{"vmax": "top speed", "time behind": "time gap", "cylinder": "cylinder layout"},
    **{"freq": "frequency", "grid": "grid position"},
    **{"pld": "games played"},
    **{"partnering": "partner", "runner up": "runner-up", "support": "level of support"},
    **{"runners up": "runners-up"},
    **{"imdb": "IMDb score", "metacritic": "Metacritic score", "to par": "score to par"},
    **{"rotten tomatoes": "Rotten Tomatoes score", "pennant": "pennant number"},
    **{"fax": "fax number", "overall": "overall result"},
}
"""Whole headings that are not the noun that they stand for."""

PHRASES = {
    r" \(?(?:[dhms]{1,2}:)+[dhms]{1,2}\)?$": "",
    r"^results (?=(?:\w+ )?(?:score|record)$)": "",
    r"(?<=[a-z])(?:/ | /(?! ))(?=[a-z])": " or ",
    r"^date time\b": "date",
    r"(?<=[a-z]) °f$": " (°F)",
    r"(?<=[a-z]) °c$": " (°C)",
    r"(?<=fall|tion) (inches|mm|cm)$": r" (\1)",
    r"^no of\b": "number of",
    r"(?<=\w) no$": " number",
    r"^date (start|finish|end)$": r"\1 date",
    r"^(goals|points|tries|runs) for$": r"\1 scored",
    r"^(goals|points|tries|runs) against$": r"\1 conceded",
    r"\bpositions ([A-Z]{2,3}\b)": r"position in \1",
}
"""Patterns, and what is said for them."""

SHORT_WORDS = word_set("os ph hp pc ip iq ui ai 3g 4g 5g 3d 4k gym")
"""They look like abbreviations that only a table's author would know, but people say them."""

BRANDS = word_set(
    """wifi youtube paypal github gitlab linkedin playstation whatsapp magsafe airplay carplay macos
    homekit tiktok imdb javascript typescript powerpoint wordpress hubspot displayport microsd"""
)
"""A capital within these starts no word."""

PEOPLE = word_set(
    """actor actress architect artist athlete author builder caller candidate captain ceo chair
    chairman challenger champion chef co-driver coach commander commentator composer conductor
    creator customer designer director discoverer editor entrant finalist finisher footballer
    founder goalkeeper governor guest host illustrator incumbent instructor inventor jockey
    judge leader lecturer loser lyricist manager mayor medallist minister mvp narrator nominee
    officer opponent owner partner performer pitcher player predecessor presenter president
    producer quarterback recipient referee reporter representative rider runner-up rusher
    scorer senator singer skipper songwriter spouse successor supervisor teacher trainer
    translator winner writer laureate hero offender newcomer runners-up"""
)
"""Asked for with "who". "Driver" and "speaker" are also parts of a product."""

COMPETITORS = word_set(
    """player athlete driver rider contestant candidate wrestler swimmer cyclist competitor golfer
    diver skater skier rower gymnast boxer shooter runner"""
)
SIDES = word_set("team club nation country opponent")
PRODUCTIONS = word_set("film movie show play production")
NOT_ITS_OWN = (
    (COMPETITORS | SIDES, word_set("date result opponent competition event season round")),
    (COMPETITORS, word_set("category")),
    (word_set("race event tournament competition class"), word_set("age sex weight gender")),
    (PRODUCTIONS | word_set("award work"), word_set("result award category nominee")),
    (word_set("feature resource setting"), word_set("limit quota default maximum minimum")),
)
"""Kinds of row, and nouns that go "for" them: a race has no age, and a player no date."""
LANGUAGES = word_set(
    """arabic chinese dutch english french german greek hebrew hindi irish italian japanese korean
    latin polish portuguese russian spanish swedish tamil thai turkish welsh"""
)
PROPER = LANGUAGES - {"polish"} | word_set(
    """africa african america american asia asian australia australian austrian britain british
    canada canadian china europe european france germany india indian japan olympic pakistan"""
)
"""They keep their capital."""
PLANS = word_set(
    """free basic starter lite standard plus pro professional premium business team enterprise
    ultimate advanced essential essentials growth max personal individual family hobby"""
)
WAITS = word_set("delivery shipping lead prep preparation cooking setup charging response")
"""With a duration as its value, each is a time."""
COUNTABLE = word_set(
    """balcony bar battery camera case cover dishwasher elevator garage garden gym hood kitchen lid
    lift log manager microphone pocket pool projector remote screen terrace timer touchscreen trial
    warranty whiteboard zip domain discount deposit"""
)
"""A thing has "a" one of these."""
LABELS = word_set("category class type tier grade event discipline model")
"""Their values may look like amounts, such as the "400 m" of an event, but are names."""
PLACINGS = {
    **{metal: f"{metal} medallist" for metal in ("gold", "silver", "bronze")},
    **{place: f"{place}-place finisher" for place in ("first", "second", "third", "fourth")},
    **{f"{place} place": f"{place}-place finisher" for place in ("second", "third", "fourth")},
    **{stage: f"{stage} result" for stage in ("regular season", "postseason", "playoffs")},
    **{"pole position": "pole winner", "high points": "leading scorer"},
    **{"high rebounds": "leading rebounder", "high assists": "assists leader"},
}
"""What these headings mean over words."""
NUMBERED = {
    **{"start": "starting position", "finish": "finishing position"},
    **{thing: f"{thing} number" for thing in ("car", "pair", "heat", "lane")},
}
"""What these headings mean over whole numbers."""
HAPPENINGS = word_set("opening closing delivery arrival departure premiere finale")
"""Over dates, each is a date."""
CUPS = word_set("cup cups trophy competitions")
"""Over "2nd round" and the like, each is a result."""
NEVER = {
    "date": r"\d{1,3}$",
    "results": r"(?:19|20)\d\d(?:[;, ]|$)",
    **dict.fromkeys(("round", "rank", "position"), rf".*\b{_MONTH}"),
    "attendance": r"[^\W\d]{3}.* \d",
    **dict.fromkeys(("title", "venue", "city", "opponent", "winner", "country"), r"[\W\d]+$"),
}
"""Nouns, and how a value starts that is something else."""

UNCOUNTED = word_set(
    """sales earnings savings proceeds costs expenses fees wages taxes revenues profits assets
    liabilities dimensions coordinates odds hours results"""
)
"""Plurals whose number is no count of them."""
SINGULARS = word_set(
    "series species news lens gas canvas chassis alias atlas physics athletics mathematics ios"
)
PLURALS = word_set("people children men women runners-up staff")

PARTICIPLES = word_set(
    """led made built sold born held written known run found used due sung won lost drawn taken
    given shown spoken paid sent laid sunk grown driven chosen seen"""
)
"""Beside those that end in -ed."""
NOT_PARTICIPLES = word_set("hundred bed shed sled red oled qled amoled seabed flatbed")
_REGULAR_DEEDS = word_set(
    """composed created designed developed directed discovered edited founded illustrated invented
    named narrated performed produced published translated painted selected appointed built won"""
)
DEEDS = {verb: verb for verb in _REGULAR_DEEDS} | {"written": "wrote", "sung": "sang"}
"""After these, "by" leads to a person, and this is the verb in "Who discovered it?"."""
ACHIEVED = word_set("scored conceded played won lost drawn led completed handled carried faced")
"""After a plural, what the row did: "laps led"."""
MOVED = word_set("ship shipped transferred imported exported sourced moved loaned signed")
"""After these, "from" and "to" lead to a place."""
MADE = word_set("built made produced sold ordered delivered shipped")

PAST_VERBS = {
    **{"arrived": "arrive", "became": "become", "began": "begin", "ceased": "cease"},
    **{"debuted": "debut", "died": "die", "ended": "end", "entered": "enter", "left": "leave"},
    **{"expired": "expire", "graduated": "graduate", "joined": "join", "took": "take"},
    **{"retired": "retire", "premiered": "premiere", "assumed": "assume"},
    **{"started": "start", "finished": "finish"},
}
"""What the row did, and was not done to it."""
TIMED_VERBS = word_set("arrive begin close depart end expire leave open renew start")
VERBS = word_set(
    """accept allow contain cover enable fit hold include need offer provide require seat serve
    sleep support take use come work ship run"""
)
"""A heading of yes and no may open with one, with or without an s."""
VERBS_ALONE = word_set("contains includes requires needs fits accepts covers provides supports")
"""As a whole heading, these are no plural nouns."""
CAPACITIES = word_set("serves sleeps holds fits")

ADJECTIVES = word_set(
    """active automatic available cordless current dangerous digital domestic
    electric eligible exclusive free fresh frozen halal hot indoor kosher live local magnetic
    mandatory native new obsolete official online open optional organic outdoor popular present
    private public radioactive ready refurbished remote safe seasonal smart spicy toxic valid vegan
    vegetarian virtual visible friendly resistant compliant only suitable inclusive natural"""
)
"""Beside those that their ending gives away."""
NO_NOUNS = word_set(
    """against and away before after democratic for from home in independent left misc
    miscellaneous no of off on other others out republican right to total until versus vs with yes
    high low long best final first second third last next previous new old current male female
    max min top free fourth urban rural international national total former times auto via
    represent represents representing"""
)
"""Alone in a heading, these need a noun that the table does not give."""

OWN_TO_AN_OCCASION = word_set("date day time venue site result outcome location winner")
PLAYED = {"surface": "on", "week": "in", "competition": "in", "tournament": "at"}
PLAYED |= {"championship": "at", "stadium": "at"}
"""What a match is played on, in or at."""
AT_A_MATCH = {"attendance": "at", "record": "after", "team record": "after", "TV channel": "for"}
OCCASIONS = {
    **dict.fromkeys(("year", "season", "match"), ("in", "was")),
    **dict.fromkeys(("week", "round", "month", "quarter"), ("in", "is")),
    **{
        "date": ("on", "was"),
        "day": ("on", "is"),
        "period": ("in", "was"),
        "occasion": ("at", "was"),
    },
}
"""Kinds of row that are times, and not things: the preposition and the tense for each."""
