package jinja

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// grammar gives the choices for each symbol, separated by ¦. A choice names other symbols as ‹symbol›, and the first
// choices of a symbol must lead to an end.
var grammar = map[string]string{
	"expression": "{{ ‹int› }}¦{{ ‹float› }}¦{{ ‹text› }}¦{{ ‹bool› }}¦{{ ‹list› }}¦{{ ‹dict› }}¦{{ ‹any› }}¦{{ ‹mixed› }}¦{{ ‹mixed› }}",
	"small":      "0¦1¦2¦3¦5¦-1¦-2¦n¦zero¦12",
	"int": "‹small›¦‹digits›¦big¦id¦on¦‹int› ‹arithmetic› ‹int›¦(‹int› ‹arithmetic› ‹int›)¦-(‹int›)¦n ** ‹digit›¦(‹list›) | length¦(‹text›) | int¦" +
		"(‹float›) | int¦(‹int›) | round(‹small›)¦(‹int›) | abs¦(‹text›).‹find›(‹string›)¦(‹text›).‹find›(‹string›, ‹small›, ‹small›)¦" +
		"nums | ‹extreme›¦(‹text›) | wordcount¦(‹text›) | int(-1, ‹base›)",
	"float": "ratio¦‹digits›.‹digits›¦‹digit›.5¦‹digit›e‹sign›‹digit›¦1e‹digit›‹digit›¦‹int› / ‹int›¦‹float› ‹arithmetic› ‹number›¦-(‹float›)¦" +
		"(‹float›) | round(‹small›)¦(‹number›) | round(‹small›, '‹rounding›')¦(‹text›) | float¦(‹number›) | float¦ratio ** ‹small›",
	"number": "‹int›¦‹float›", "digit": "0¦1¦2¦3¦4¦5¦6¦7¦8¦9", "digits": "1¦7¦25¦1‹digit›¦9‹digit›‹digit›¦‹digits›‹digit›‹digit›‹digit›",
	"arithmetic": "+¦-¦*¦//¦%", "sign": "¦-¦+", "base": "0¦2¦8¦16¦36", "rounding": "ceil¦floor¦common",
	"find": "find¦rfind¦count", "extreme": "min¦max¦sum¦first¦last",
	"string":     "'‹characters›'¦'‹character›'¦name¦word¦empty",
	"characters": "‹character›¦‹character›‹character›¦‹character›‹characters›¦‹character›‹character›‹characters›¦‹characters›‹characters›",
	"character":  `a¦b¦ ¦ ¦A¦ab¦1¦0¦-¦.¦,¦_¦é¦ß¦Σ¦ǆ¦😀¦\n¦\t¦\r¦\x1c¦\xa0¦\'¦"¦<¦&¦\\¦/¦e¦x`,
	"text": "‹string›¦‹string›¦‹text› ~ ‹any›¦(‹text› + ‹text›)¦(‹text›) * ‹small›¦(name ~ ‹text›)[‹slice›]¦(‹text›) | ‹textFilter›¦" +
		"(‹text›) | ‹textFilter›¦(‹text›).‹textMethod›¦(‹text›).‹textMethod›¦(‹list›) | join(‹string›)¦(‹any›) | ‹dump›",
	"textFilter": "upper¦lower¦title¦capitalize¦trim¦trim(‹string›)¦center(‹small›)¦replace(‹string›, ‹string›)¦indent(‹small›, ‹flag›, ‹flag›)¦" +
		"truncate(‹digit› + 3, ‹flag›, leeway=‹digit›)¦e¦safe¦forceescape¦urlencode¦reverse¦string¦wordwrap(‹digit› + 1)",
	"textMethod": "upper()¦lower()¦title()¦capitalize()¦swapcase()¦casefold()¦strip()¦lstrip(‹string›)¦rstrip()¦zfill(‹small›)¦center(‹small›)¦" +
		"rjust(‹small›, '*')¦replace(‹string›, ‹string›, ‹small›)¦expandtabs(‹small›)¦removeprefix(‹string›)¦join(words)",
	"dump":  "string¦tojson¦tojson(‹digit›)¦pprint¦to_json¦to_nice_json",
	"slice": "‹bound›:‹bound›¦‹bound›:‹bound›:‹bound›", "bound": "¦‹small›", "flag": "true¦false",
	"bool": "‹flag›¦‹number› ‹order› ‹number›¦‹text› ‹order› ‹text›¦‹any› == ‹any›¦‹small› ‹order› ‹small› ‹order› ‹small›¦not ‹any›¦" +
		"(‹any›) in ‹list›¦‹text› not in ‹text›¦((‹any›) is ‹test›)¦(‹text›).is‹class›()¦(‹text›).startswith(‹string›, ‹small›)¦" +
		"(‹text›).endswith(‹string›, ‹small›, ‹small›)",
	"order": "<¦<=¦>¦>=¦==¦!=", "class": "alpha¦alnum¦digit¦space¦lower¦upper¦title¦printable",
	"test": "defined¦none¦number¦integer¦float¦string¦mapping¦sequence¦iterable¦callable¦boolean¦lower¦upper¦escaped¦eq(‹any›)¦sameas(none)",
	"list": "nums¦words¦grid¦hosts¦[‹any›, ‹any›]¦[‹number›, ‹number›, ‹number›]¦[‹text›, ‹text›, ‹text›]¦(‹list› + ‹list›)¦(nums + ‹list›)[‹slice›]¦" +
		"range(‹small›, ‹small›, ‹small›) | list¦range(n)[‹slice›] | list¦(‹text›).‹split›¦(‹list›) | ‹listFilter› | list¦(‹list›) | ‹listFilter› | list¦" +
		"(‹dict›).items() | list¦(‹dict›) | dictsort",
	"split": "split()¦split(‹string›)¦split(none, ‹small›)¦rsplit(none, ‹small›)¦rsplit(‹string›, ‹small›)¦splitlines(‹flag›)¦rpartition(‹string›) | list",
	"listFilter": "sort¦sort(‹flag›, ‹flag›)¦unique¦reverse¦select¦reject('string')¦map('string')¦batch(‹small›)¦batch(2, ‹any›)¦slice(‹small›, 0)¦" +
		"map(attribute=0, default='-')¦groupby(0, 'z')",
	"dict": "labels¦facts¦{}¦{‹string›: ‹any›, ‹string›: ‹any›}¦{‹small›: ‹any›, ‹number›: 1}¦dict(‹dict›, a=‹any›)",
	"any":  "‹small›¦‹string›¦none¦‹number›¦‹text›¦‹bool›¦‹list›¦‹dict›¦(‹any›, ‹any›)¦(‹any› if ‹any› else ‹any›)¦(‹any› or ‹any›)¦(‹any› and ‹any›)",
	// mixed pays no heed to types.
	"mixed": "(‹odd›) ‹operator› (‹odd›)¦(‹odd›) | ‹anyFilter›¦(‹odd›) | ‹textFilter›¦(‹odd›) | ‹listFilter› | list¦(‹odd›) | ‹dump›¦(‹odd›) is ‹test›¦" +
		"(‹odd›)[‹odd›] | default('-')¦(‹odd›).‹attribute› is defined",
	"odd":       "‹small›¦‹string›¦ratio¦none¦nope¦on¦nums¦(1, 2)¦labels¦(1 if off)¦range(n)¦labels.values()¦nums | select¦name | e¦‹any›",
	"operator":  "+¦-¦/¦//¦%¦~¦==¦!=¦<¦in¦and¦or",
	"anyFilter": "int¦float¦abs¦round¦length¦first¦last¦list¦join¦min¦default(1, true)¦items | list¦dictsort¦filesizeformat¦format(1)¦xmlattr¦wordcount",
	"attribute": "app¦items¦count¦index¦upper¦pop¦start¦0¦nope",

	"format": "{{ '%‹flags›‹width›‹precision›‹integerVerb›' % (‹int›,) }}¦{{ '%‹flags›‹width›‹precision›‹floatVerb›' % (‹number›,) }}¦" +
		"{{ '%‹flags›‹width›‹precision›‹textVerb›' % (‹any›,) }}¦{{ '{:‹layout›‹braceVerb›}'.format(‹int›) }}¦" +
		"{{ '{:‹layout›‹precision›‹floatVerb›}'.format(‹number›) }}¦{{ '{:‹layout›‹precision›}'.format(‹float›) }}¦" +
		"{{ '{!‹textVerb›:‹align›‹width›‹precision›}'.format(‹any›) }}¦{{ '{:‹layout›‹precision›%}'.format(‹float›) }}",
	"flags": "¦¦-¦0¦+¦ ¦#¦+0¦#0¦-0", "width": "¦¦3¦8¦13", "precision": "¦¦.0¦.1¦.3¦.17",
	"integerVerb": "d¦i¦x¦X¦o", "floatVerb": "e¦f¦g¦G¦E", "textVerb": "s¦r¦a", "braceVerb": "¦d¦b¦x¦X¦o¦n",
	"layout": "‹align›‹sign›‹alternate›‹width›‹grouping›", "align": "¦¦¦<¦>¦^¦*^¦0=¦é>", "alternate": "¦¦#¦0¦#0", "grouping": "¦¦,¦_",

	"whitespace": "‹piece›‹piece›‹piece›‹gap›", "gap": "¦ ¦\n¦a¦\t¦‹gap›‹gap›¦\n  ¦ \n¦\r\n",
	"piece": "‹gap›{{‹sign› 1 ‹minus›}}¦‹gap›{#‹sign› c ‹sign›#}¦‹gap›{%‹sign› if on ‹sign›%}‹piece›‹gap›{%‹sign› endif ‹sign›%}¦" +
		"‹gap›{%‹sign› raw ‹minus›%}‹gap›{{‹gap›{%‹sign› endraw ‹sign›%}",
	"minus": "¦-",

	"scopes": "{% set ns = namespace(v=0) %}‹statements›‹statements›{{ ns.v }}", "statements": "‹statement›¦‹statement›‹statement›¦‹statement›‹statements›",
	"statement": "{{ ‹read› }}¦{% set ‹variable› = ‹digit› %}¦{{ ‹read› }}¦{% set ‹variable› = ‹read› ~ 'x' %}¦{% set ns.v = ‹read› %}¦" +
		"{% if ‹condition› %}‹statements›{% endif %}¦{% if ‹condition› %}‹statements›{% else %}‹statements›{% endif %}¦" +
		"{% for ‹variable› in ‹items› %}‹statements›‹looping›{% endfor %}¦{% for ‹variable› in ‹items› if ‹condition› %}‹looping›‹statements›{% else %}‹statements›{% endfor %}¦" +
		"{% with ‹variable› = ‹read› %}‹statements›{% endwith %}¦{% set ‹variable› %}‹statements›{% endset %}¦{% filter upper %}‹statements›{% endfilter %}¦" +
		"{% macro m(‹variable›=‹read›) %}‹statement›{% endmacro %}‹statement›{{ m() }}¦" +
		"{% macro w() %}({{ caller(1) }}){% endmacro %}{% call(‹variable›) w() %}‹statements›{% endcall %}¦{% include ['show'] %}¦" +
		"{% block b‹digits›‹digit›‹digit› ‹scoped› %}{{ ‹read› }}{% endblock %}",
	"variable": "a¦n¦local", "read": "‹variable› | d('-')", "condition": "on¦off¦‹variable› is defined¦‹read› == 1", "items": "[1, 2]¦[]¦nums", "scoped": "¦scoped",
	"looping": "¦{{ loop.index }}¦{{ loop.last }}¦{{ loop.revindex }}¦{% if ‹condition› %}{% break %}{% endif %}¦{% if ‹condition› %}{% continue %}{% endif %}",

	"layouts": "{{ ‹data› | to_yaml(width=‹digit› * 9) }}¦{{ ‹data› | to_nice_yaml(indent=‹digit›, width=2‹digit›) }}¦{{ ‹data› | pprint }}¦" +
		"{{ '‹prose›' | wordwrap(‹digit› + 3, ‹flag›, none, ‹flag›) }}",
	"data":  "'‹prose›'¦'‹token›'¦'‹token›‹token›'¦(‹float›)¦none¦[‹data›, ‹data›, ‹data›]¦{'k‹token›': ‹data›, '‹token›k': ‹data›}¦[‹data›]¦[]",
	"prose": "‹token›¦‹token› ‹token› ‹token›¦‹token›‹prose›¦‹prose› ‹prose›¦‹prose› some more words ‹prose›¦‹prose›-‹prose›",
	"token": `word¦a¦longer-word¦extraordinarily¦no¦1¦0¦.¦:¦-¦--¦#¦,¦?¦é¦ ¦\'¦"¦\n¦\t¦~¦e+1¦_¦[¦😀`,

	"regexes": "{{ '‹subject›' | regex_findall('‹mode›‹pattern›') }}¦{{ '‹subject›' | regex_replace('‹mode›(‹pattern›)', '<\\\\1>') }}",
	"subject": `a¦ab¦B¦ ¦1¦\n¦é¦‹subject›‹subject›¦‹subject›‹subject›‹subject›¦aab‹subject›‹subject›`, "mode": "¦¦¦(?i)¦(?m)¦(?s)¦(?a)¦(?x)",
	"pattern": "‹atom›¦‹atom›‹times›¦‹anchor›¦‹pattern›‹pattern›¦‹pattern›‹pattern›¦‹pattern›|‹pattern›",
	"atom":    `a¦b¦.¦\\w¦\\s¦\\D¦[ab]¦[^a\\d]¦[A-Z-]¦\\x61¦(‹pattern›)¦(?:‹pattern›)`,
	"anchor":  `^¦$¦\\b¦\\Z¦(?=‹atom›)¦(?!‹atom›)¦(?<=a)¦(?<![ab])`, "times": "*¦+¦?¦*?¦+?¦??¦{2}¦{,2}¦{1,}",
}

// expand replaces the symbols in text by random choices. The deeper it is, the more it keeps to the first ones.
func expand(random *rand.Rand, text string, depth int) string {
	before, rest, found := strings.Cut(text, "‹")
	if !found {
		return text
	}
	symbol, after, _ := strings.Cut(rest, "›")
	choices := strings.Split(grammar[symbol], "¦")
	choice := choices[random.IntN(len(choices))]
	for depth > 4 && strings.Contains(choice, "‹") && random.IntN(depth) > 2 && choice != choices[0] {
		choice = choices[random.IntN(len(choices))]
	}
	return before + expand(random, choice, depth+1) + expand(random, after, depth)
}

// generateCases makes count templates of each kind. Their want is the kind.
func generateCases(seed uint64, count int) (cases []testCase) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, kind := range []string{"expression", "format", "whitespace", "scopes", "layouts", "regexes"} {
		for i := range count {
			syntax := Syntax{TrimBlocks: i&1 != 0, LStripBlocks: i&2 != 0, KeepTrailingNewline: i&4 != 0}
			cases = append(cases, testCase{expand(random, "‹"+kind+"›", 0), syntax, kind + " " + strconv.Itoa(i), kind})
		}
	}
	return cases
}
