"""What people call the columns of a table, in lower case."""

from collections.abc import Collection


def _set(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


GENRE_NAMES = _set("""genre, genres, género, genero, gênero, genere, gattung, жанр, ジャンル, 장르,
    电影类型, label, labels, class, target, species, klasse, clase, classe, класс, 类别, 标签""")
# Less telling: a table with both "genre" and "type" is classified by genre.
KIND_NAMES = _set(
    "category, type, kind, outcome, kategorie, categoría, categoria, tipo, 类型, 分类"
)
TITLE_NAMES = _set("""title, film, movie, name, film title, movie title, film name, movie name,
    titel, titre, título, titulo, titolo, película, nombre, nom, название, фильм, 片名, 电影名称,
    名称, タイトル, 제목""")
INDEX_NAMES = _set("#, index, idx, id, no, nr, row, number, unnamed 0, rowid, 编号, 序号")
YEAR_NAMES = _set(
    "year, release year, release date, released, date, jahr, année, año, ano, год, 年份"
)
TOTAL_NAMES = _set("total, totals, grand total, sum, summe, gesamt, totaal, итого, 合计, 总计")
NO_COUNT = _set(", ?, ??, ???, n/a, na, #n/a, nan, null, <na>")
_NO_GENRE = NO_COUNT | _set("""-, –, —, unknown, tbd, tba, tbc, todo, unlabelled, unlabeled,
    unclassified, not known, to be determined, unbekannt, inconnu, desconocido, desconhecido,
    sconosciuto, onbekend, неизвестно, 未知, 待定, 不明, ？, 미정""")


def no_genre_among(keys: Collection[str]) -> frozenset[str]:
    """The marks that mean no genre in a column with these values. Beside +, a minus is a class."""
    return _NO_GENRE - {"-"} if "+" in keys else _NO_GENRE
