"""The headings by which the columns of a wide table are told apart. All are in lower case."""

from factmorph.facts.catalogue.lexicon import COMPETITORS, PEOPLE, SIDES


def _phrases(listed: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in listed.split())


ID_ENDINGS = _phrases("id ids uuid guid sku slug barcode ean upc gtin asin mpn permalink")
NUMBERED = _phrases(
    """product item part order article art serial catalog catalogue ref reference prod production
    customer supplier vendor category employee stock record"""
)
"""Before "code", "number" or "key", these make an id."""
NUMBER_WORDS = _phrases("code number no nr num # key ref")
ROW_NUMBERS = _phrases("# no nr num number № n° index idx row sl_no s_no s/n sr_no")
RANKS = _phrases("rank ranking pos position place placing pick pick_# seed")

LINK_ENDINGS = _phrases(
    """url urls uri link links href src image images img photo photos picture pictures thumbnail
    icon website homepage page filename"""
)
LINK_LABELS = _phrases("results result details recap summary video map review download datasheet")
IMAGE_PARTS = _phrases("alt text title caption attribution credit position name file")
MARKUP_WORDS = _phrases("html json xml css hex")
NOTES = _phrases(
    """note notes comment comments remark remarks ref refs reference references source sources
    report footnote footnotes citation internal_notes other_information additional_information"""
)
BOOKKEEPING = _phrases(
    """created_at updated_at deleted_at modified_at created_on updated_on modified_on last_modified
    date_modified updated_by modified_by sort_order display_order menu_order reorder_level
    reorder_point cost_per_item tax_class tax_status tax_code xpos ypos wxpos wypos"""
)
SECRETS = _phrases(
    """password passwords passwd passphrase passcode password_hash apikey api_key api_token
    api_secret client_secret secret_key access_key access_token auth_token private_key"""
)
"""The endings of headings over what must not reach a committed suite or a model."""
PRODUCT_TYPES = _phrases("simple variable variation grouped external configurable virtual")
"""What a shop system calls a "type"."""
BOOKKEEPING_OPENINGS = ("seo ", "meta ", "meta:", "google shopping", "utm ")
ALIASES = ("aliases", "alias", "also known as")

THINGS = (
    _phrases(
        """product item article model plan package service course dish recipe book film movie album
    single song track episode show play work game app company business organisation organization
    school university hospital hotel restaurant store shop station airport ship vessel yacht train
    building employee person artist team club nation country"""
    )
    | COMPETITORS
)
"""A column so headed may name its rows wherever it stands."""
GOODS = _phrases(
    "product item article plan package service course dish company business store shop"
)
VACANCIES = _phrases("vacant vacated bye bye_week not_held not_awarded cancelled")
"""In place of a name, these say that there is no such thing."""
WORKS = _phrases(
    "product item course dish book film movie album single song episode show play accolade"
)
"""These name a row better than its year or its date does."""
CREATORS = _phrases("band artist singer author publication")
"""Beside one of the works, these are not what a row is about."""
PLACES = _phrases("district constituency ward seat state province region represents represented")
NAMES = _phrases("name full_name display_name common_name product_name item_name")
MAKERS = _phrases("brand make manufacturer maker")
GIVEN_NAMES = _phrases("first_name firstname given_name forename")
FAMILY_NAMES = _phrases("last_name lastname family_name surname")
PERSONAL = _phrases("age hometown home_town birthdate birthplace date_of_birth born occupation")
"""A table with one of these is about people."""
OF_A_PERSON = PERSONAL | _phrases(
    """nationality citizenship country nation club team position party institution affiliation
    school college university profession"""
)
"""Right after a column of people, these are about them."""
DETAILS = _phrases(
    "city town state region country location address street contact contact_name phone email"
)
"""They say where a supplier or the like is found, and do not name it."""
GROUPS = _phrases(
    """type kind category subcategory class group department section family status outcome result
    res brand make manufacturer vendor supplier collection genre gender record score"""
)
"""They sort rows, so they name them only where nothing else does."""

TIERS = _phrases("tier plan edition level package trim version")
"""Their value follows the name as a part of it: Lamp Club Plus."""
OPTIONS = TIERS | _phrases(
    """variant variation option size colour color flavour flavor scent finish style material
    capacity storage pack pack_size billing billing_period billing_cycle term"""
)
"""They tell the variants of a product apart."""

TIMES = _phrases("year season date")
_MONTHS = _phrases(
    "january february march april may june july august september october november december"
)
MONTHS = _MONTHS | {month[:3] for month in _MONTHS}
STAGES = _phrases(
    "week wk game match round rnd rd day episode stage race chapter match_day matchday"
)
"""A number in such a column makes a name: week 2."""
CONTESTS = _phrases(
    "competition tournament championship meet games festival ceremony awards olympics"
)
EVENTS = _phrases("event discipline distance category class division award series role")
"""They tell apart what one person did on one occasion."""
HOME_SIDES = _phrases("home home_team home_side home_club team_1 team_#1")
AWAY_SIDES = _phrases("away away_team away_side away_club visitor visiting_team team_2 team_#2")

CORNERS = _phrases(
    """feature features spec specs specification specifications attribute attributes property
    parameter characteristic characteristics criteria benefit benefits"""
)
"""Above the first column of a table that has a column for each thing."""
ATTRIBUTES = _phrases(
    """price cost fee weight height width length depth dimensions size colour color material
    storage users seats support warranty battery capacity memory display screen processor power
    description status value type category owner notes unit details date"""
)
"""Words of headings that are sure to be attributes, and not things."""
COUNTS = _phrases(
    """count number no qty quantity stock inventory total amount level score rank position price
    cost fee age rating order sum gold silver bronze win loss draw pole won lost drawn played led
    floor storey shipping tax vat commission"""
)
"""A 0 or a 1 under these is a number."""

OF_RESULTS = (
    COMPETITORS
    | SIDES
    | CONTESTS
    | _phrases(
        "year season date match fixture occasion week round song single episode conference event"
    )
)
"""Kinds of row in a table of results."""
FIGURES = (COUNTS | ATTRIBUTES) - _phrases("type category status details") | _phrases(
    """result record scoreline tally margin deficit gap difference bonus percentage percent share
    rate ratio average mean index ranking standing placing seed pick speed area volume frequency
    birthdate lifespan career premiere finale timeslot kickoff purse crowd spectatorship turnout
    swing par handicap temperature rainfall precipitation humidity churn growth inflation interest
    duty discount tariff quota target code phone code postcode aggregate lead"""
)
"""Words of headings that say what a bare number is."""
ORDINALS = _phrases(
    "round week division tier grade season series stage place finish district group"
)
"""So do these, as the heading's own noun."""
NOUNS = (
    PEOPLE
    | THINGS
    | CONTESTS
    | EVENTS
    | DETAILS
    | GROUPS
    | OPTIONS
    | OF_A_PERSON
    | FIGURES
    | ORDINALS
    | NAMES
    | _phrases(
        """title time day month year league conference site venue stadium ground arena circuit
        route destination terrain county province headquarters capital residence office room
        channel network platform language format label publisher organiser organizer sponsor
        speaker contact agency client account project campaign initiative programme program topic
        subject theme focus goal objective milestone task activity action assignment reading
        deliverable deadline agenda session lesson module workshop meeting holiday occasion menu
        meal lunch dinner breakfast special offer promotion highlight issue incident reason cause
        priority shift schedule slot hour weather method surface sport car vehicle bike chassis
        engine tire tyre constructor tribe speciality specialty offense offence performance
        currency policy requirement change release feature chart receiver rebounder backup deputy"""
    )
)
"""Nouns that say what a column of words holds."""
HAPPENINGS = (
    WORKS
    | CONTESTS
    | _phrases(
        """name title description event race award topic subject theme task activity action agenda
        milestone deliverable deadline assignment reading session lesson workshop meeting holiday
        occasion menu meal lunch dinner breakfast special offer promotion incident change release
        version shift discipline winner offense offence"""
    )
)
"""What happens on a day. Without one of these, a venue or a format is unexplained."""

FEATURES = _phrases("wifi wi-fi bluetooth nfc gps sso api hdmi usb touchscreen backup encryption")
"""A 0 or a 1 under these is a no or a yes."""

_GAMES = {"p": "Games played", "gp": "Games played", "w": "Wins", "l": "Losses", "d": "Draws"}
_GAMES |= {"t": "Ties", "gf": "Goals scored", "ga": "Goals conceded", "gd": "Goal difference"}
_RESULTS = {"played": "Games played", "won": "Wins", "lost": "Losses", "drawn": "Draws"}
_RESULTS |= {"tied": "Ties", "win": "Wins", "loss": "Losses", "draw": "Draws"}
_MEDALS = {metal: f"{metal.title()} medals" for metal in ("gold", "silver", "bronze", "total")}
EXPLAINING = (
    (_phrases("gold silver bronze total"), _MEDALS),
    (_phrases("lyrics music"), {"lyrics": "Lyricist", "music": "Composer"}),
    *((_phrases(f"lyrics {x}"), {"lyrics": "Lyricist"}) for x in ("composer", "producer")),
    (_phrases("round pick"), {"round": "Draft round", "pick": "Draft pick"}),
    (_phrases("score balls"), {"balls": "Balls faced"}),
    (_phrases("laps grid"), {"laps": "Laps completed"}),
    (_phrases("won lost"), _RESULTS),
    (_phrases("win loss"), _RESULTS),
    *((_phrases(f"w l {sign}"), _GAMES) for sign in ("pts", "points", "pct", "gp", "pld")),
)
"""Headings that explain each other where all of a set are there, and what they then stand for."""
