"""The demo's repositories. Every institution, name and work in them is made up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tongue:
    """Patterns for titles and abstracts, with {topic}, {method}, {place} and {number} to fill in."""

    titles: list[str]
    sentences: list[str]
    methods: list[str]
    surnames: list[str]
    given_names: list[str]
    spellings: list[str]  # of the language itself; "" is a record that states none
    types: list[str]
    is_spaced: bool = True


@dataclass(frozen=True)
class Sample:
    slug: str
    name: str
    tongue: Tongue
    topics: list[str]
    places: list[str]
    records: int
    minutes_between_updates: float
    visits_a_minute: float
    announces_deletions: bool = True
    has_seconds: bool = True


def _list(text: str) -> list[str]:
    return [part.strip() for part in text.split("|")]


ENGLISH = Tongue(
    titles=_list(
        "{topic} in {place}: {method} | Rethinking {topic}: lessons from {place} | What drives {topic}? Evidence from "
        "{place} | {topic} over {number} years: {method} | Measuring {topic} in {place} | The limits of {topic}: "
        "{method} in {place}"
    ),
    sentences=_list(
        "Little is known about {topic} outside a few well-studied cases. | We present {method} of {topic} in {place}, "
        "covering {number} years. | Across {number} sites, local conditions explain more of the variation than earlier "
        "work assumed. | The effect is strongest where monitoring began early (n<{number} & rising). | Our results "
        "suggest that policy on {topic} should be set regionally. | Data and code are openly available."
    ),
    methods=_list(
        "a comparative study | a long-term survey | a systematic review | a Bayesian analysis | a field study"
    ),
    surnames=_list("Okafor | Lindqvist | Marsh | Tanaka | O'Brien | Haddad | Novák | Whitfield | Rao | Søndergaard"),
    given_names=_list("Amara | Erik | Helen | Kenji | Siobhán | Yusuf | Petra | Thomas | Anjali | Mads | Ruth | Owen"),
    spellings=_list("en | EN | eng | en_US | English | "),
    types=_list(
        "Article | info:eu-repo/semantics/article | Journal Article | Working Paper | Dataset | doctoralThesis"
    ),
)
GERMAN = Tongue(
    titles=_list(
        "{topic} in {place}: {method} | {topic} im Wandel. Das Beispiel {place} | {number} Jahre {topic} in {place} | "
        "{topic} zwischen Anspruch und Wirklichkeit: {method}"
    ),
    sentences=_list(
        "Das Thema {topic} ist bislang nur für Großstädte untersucht. | Die Arbeit wertet Quellen aus {place} "
        "über {number} Jahre aus. | Es zeigt sich, dass örtliche Entscheidungen mehr bewirkten als vermutet. | "
        "Abschließend werden Empfehlungen für die Praxis abgeleitet."
    ),
    methods=_list("eine vergleichende Untersuchung | eine Fallstudie | eine Bestandsaufnahme | eine Quellenstudie"),
    surnames=_list("Müller | Weiß | Hartmann | Özdemir | Krüger | Lehmann | Vogt | Schäfer | Brandt"),
    given_names=_list("Jürgen | Annika | Lena | Matthias | Elif | Björn | Katrin | Felix"),
    spellings=_list("de | ger | deu | Deutsch | "),
    types=_list("doc-type:doctoralThesis | Dissertation | Masterarbeit | doc-type:report | Buch"),
)
SPANISH = Tongue(
    titles=_list(
        "{topic} en {place}: {method} | Una mirada a {topic} desde {place} | {number} años de cambios: {topic} en "
        "{place} | Retos para {topic}: {method}"
    ),
    sentences=_list(
        "Se sabe poco sobre {topic} en las zonas de montaña. | Este trabajo presenta {method} con {number} comunidades "
        "de {place}. | Los resultados muestran diferencias notables según la altitud y el acceso al mercado. | "
        "Se proponen medidas para los próximos años."
    ),
    methods=_list("un estudio comparado | un análisis participativo | una revisión sistemática | un estudio de caso"),
    surnames=_list("Quispe | Muñoz | Ibáñez | Rojas | Mamani | Gutiérrez | Peña | Valdés"),
    given_names=_list("Lucía | Andrés | María José | Iván | Rocío | Tomás | Inés"),
    spellings=_list("es | spa | es_ES | Español | "),
    types=_list("Artículo | Tesis de maestría | bachelorThesis | info:eu-repo/semantics/article | Libro"),
)
FRENCH = Tongue(
    titles=_list(
        "{topic} en {place} : {method} | Repenser {topic} : le cas de la {place} | {topic} depuis {number} ans"
    ),
    sentences=_list(
        "Peu de travaux ont étudié {topic} hors des grandes villes. | Nous proposons {method} fondée sur {number} "
        "entretiens menés en {place}. | Les écarts entre territoires se révèlent plus marqués que prévu. | "
        "L'article conclut par des pistes pour l'action publique."
    ),
    methods=_list("une enquête de terrain | une étude comparée | une approche historique | une analyse de cohorte"),
    surnames=_list("Lefèvre | Diallo | Marchand | Benaïssa | Roux | Le Goff | Noël"),
    given_names=_list("Élodie | François | Aïcha | Benoît | Camille | Hélène"),
    spellings=_list("fr | fre | fra | Français | "),
    types=_list("Article de revue | Thèse de doctorat | info:eu-repo/semantics/conferenceObject | Rapport"),
)
CHINESE = Tongue(
    titles=_list("基于{method}的{place}{topic}研究 | {place}{topic}的演变与对策 | 近{number}年{topic}研究进展"),
    sentences=_list(
        "{topic}是区域发展中的重要问题。 | 本文以{place}为例，采用{method}考察了近{number}年的变化。 | "
        "结果表明，不同地区之间存在显著差异。 | 最后提出了若干政策建议。"
    ),
    methods=_list("遥感分析 | 比较分析 | 深度学习方法 | 实地调查"),
    surnames=_list("王 | 李 | 张 | 刘 | 陈 | 杨 | 赵"),
    given_names=_list("晓明 | 静 | 建华 | 雨桐 | 志强 | 丽娟"),
    spellings=_list("zh | chi | zh_CN | 中文 | "),
    types=_list("期刊论文 | 学位论文 | 会议论文 | Article"),
    is_spaced=False,
)

SAMPLES = [
    Sample(
        "marine",
        "Tidewater Marine Institute (sample)",
        ENGLISH,
        _list("coral bleaching | coral reef recovery | seagrass loss | ocean acidification | kelp forest decline"),
        _list("the Red Sea | the South Pacific | the Caribbean | the Indian Ocean | the Timor Sea"),
        records=420,
        minutes_between_updates=4,
        visits_a_minute=1,
    ),
    Sample(
        "northfield",
        "Northfield University Research Archive (sample)",
        ENGLISH,
        _list(
            "open access publishing | library use | adult literacy | urban heat | water quality | vaccine uptake | "
            "machine translation | climate adaptation | remote work"
        ),
        _list("Scotland | Canada | East Africa | New Zealand | small towns | the Baltic states"),
        records=1250,
        minutes_between_updates=3,
        visits_a_minute=95,
    ),
    Sample(
        "lindenau",
        "Hochschulschriften Lindenau (sample)",
        GERMAN,
        _list("Stadtentwicklung | Wärmewende | Denkmalpflege | Straßenbau | Erwachsenenbildung | Hochwasserschutz"),
        _list("Thüringen | München | Köln | Tirol | Zürich | Lübeck"),
        records=640,
        minutes_between_updates=6,
        visits_a_minute=50,
    ),
    Sample(
        "altiplano",
        "Repositorio del Altiplano (sample)",
        SPANISH,
        _list("la gestión del agua | el cultivo de quinua | la educación bilingüe | el turismo rural | la migración"),
        _list("Perú | Bolivia | los Andes | Ecuador | el norte de Chile"),
        records=530,
        minutes_between_updates=8,
        visits_a_minute=35,
        announces_deletions=False,
    ),
    Sample(
        "qingshan",
        "青山大学机构知识库 (sample)",
        CHINESE,
        _list("水土保持 | 城市交通 | 数字图书馆 | 气候变化 | 古籍保护 | 农村教育"),
        _list("黄土高原 | 长江流域 | 山西省 | 珠江三角洲 | 东北地区"),
        records=480,
        minutes_between_updates=5,
        visits_a_minute=40,
    ),
    Sample(
        "belrive",
        "Archive ouverte de Belrive (sample)",
        FRENCH,
        _list(
            "la lecture publique | l'accès aux soins | la mobilité rurale | le patrimoine industriel | la viticulture"
        ),
        _list("Bretagne | Wallonie | Provence | Suisse romande | Guadeloupe"),
        records=310,
        minutes_between_updates=20,
        visits_a_minute=20,
        has_seconds=False,
    ),
]
