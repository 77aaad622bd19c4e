"""The classes of English words that several rules share."""


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = vocabulary(
    """in on at of by to from for with within into inside during as about around after before
    under over through between near since until across along among beneath below above"""
)
AUXILIARIES = vocabulary(
    """is are was were am be been being do does did has have had will would can could may might
    shall should must"""
)
PRONOUNS = vocabulary("it he she they")
QUESTION_WORDS = vocabulary("who whom whose what which where when why how")
NEGATIONS = vocabulary("not never neither nor no")
NOT_DENYING = vocabulary("only until just doubt question later")
"""After one of these a negation denies nothing: "no doubt", "not until"."""
ADVERBS = vocabulary(
    """actually also indeed really certainly definitely probably likely maybe perhaps possibly
    surely clearly obviously absolutely currently generally usually typically just still both
    either so thus therefore hence however well now today then very quite most approximately
    roughly nearly almost circa"""
)
FUNCTION_WORDS = (
    PREPOSITIONS
    | AUXILIARIES
    | PRONOUNS
    | QUESTION_WORDS
    | NEGATIONS
    | ADVERBS
    | vocabulary(
        """and or but if whether because although though while than that this these those there
        here i we you me us him them my our your his her its their all any some each every such
        only unlike yes true false answer option sure okay ok oh hmm um wait sorry please thanks
        let according based"""
    )
)
FILLERS = vocabulary(
    """located situated found present day modern known called named name considered lie lies
    think believe guess say correct right final"""
)
"""Words that a sentence can gain or lose and still say the same."""
DISCOURSE = vocabulary(
    """hello hi question good great interesting well step note example explanation reason reasoning
    fact facts information answers happy help glad sir additionally furthermore moreover although
    unfortunately later originally initially first second finally overall following conclusion
    specifically instead otherwise since once born words few short know hard tough"""
)
"""Words that open sentences or pad replies, and are no answer in themselves."""
TITLES = vocabulary(
    """sir dame lord lady dr doctor mr mrs ms miss prof professor president minister senator king
    queen prince princess emperor empress pope general captain admiral governor chancellor duke
    tsar sultan justice judge actor actress singer director author father coach"""
)
KINDS = vocabulary(
    """river mount mountain mountains lake house dynasty family language planet city town state
    province kingdom republic commonwealth federation
    inc ltd corp corporation company co gland virus bacterium genus order
    class phylum bacteria organ element deficiency human"""
)
"""Words for a sort of thing, with or without which a name is the same: the River Rhine."""
INSTITUTIONS = vocabulary(
    """university college institute school academy bank party museum church society association
    council committee club united county district department ministry army navy court hospital
    company corporation records studios pictures airlines airport station award prize
    entertainment senate parliament congress government"""
)
_COUNTRIES = """american:usa argentine:argentina australian:australia austrian:austria
    belgian:belgium brazilian:brazil british:britain canadian:canada chilean:chile chinese:china
    colombian:colombia cuban:cuba czech:czechia danish:denmark dutch:netherlands egyptian:egypt
    english:england finnish:finland french:france german:germany greek:greece hungarian:hungary
    indian:india iranian:iran irish:ireland israeli:israel italian:italy japanese:japan
    mexican:mexico norwegian:norway polish:poland portuguese:portugal romanian:romania
    russian:russia scottish:scotland serbian:serbia spanish:spain swedish:sweden swiss:switzerland
    turkish:turkey ukrainian:ukraine welsh:wales"""
COUNTRY_OF = dict(pair.split(":") for pair in _COUNTRIES.split())
NATIONALITIES = vocabulary("african arab asian european flemish korean persian roman soviet") | set(
    COUNTRY_OF
)
DISTINGUISHING = vocabulary(
    """north south east west northern southern eastern western central new old upper lower great
    greater lesser little inner outer equatorial non anti grand vice post pre left jr younger
    elder"""
)
"""Words that make one name into another: Virginia and West Virginia."""
UNITS = vocabulary(
    """metre kilometre kilometres metres mile miles feet inch inches cm mm kilogram kilograms pound
    pounds gram grams litre litres gallon gallons seconds minute minutes hour hours day days week
    weeks month months year years century centuries percent"""
)
