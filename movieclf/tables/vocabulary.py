"""What people call the columns of a table, in lower case."""


def _set(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


# Most telling first: a table with both "genre" and "type" is classified by genre.
GENRE_NAMES = (
    _set("""genre, genres, género, genero, gênero, genere, gattung, жанр, ジャンル, 장르, 电影类型,
        label, labels, class, target, klasse, clase, classe, класс, 类别, 标签"""),
    _set(
        "category, type, kind, species, outcome, kategorie, categoría, categoria, tipo, 类型, 分类"
    ),
)
TITLE_NAMES = _set("""title, film, movie, name, film title, movie title, film name, movie name,
    titel, titre, título, titulo, titolo, película, nombre, nom, название, фильм, 片名, 电影名称,
    名称, タイトル, 제목""")
INDEX_NAMES = _set("index, idx, id, no, nr, row, number, unnamed 0, rowid, 编号, 序号")
YEAR_NAMES = _set(
    "year, release year, release date, released, date, jahr, année, año, ano, год, 年份"
)
TOTAL_NAMES = _set("total, totals, grand total, sum, summe, gesamt, totaal, итого, 合计, 总计")
NO_GENRE = _set(", ?, ??, ???, -, –, —, n/a, na, #n/a, nan, null")
