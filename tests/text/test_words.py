"""Is Chinese split by the owner's words first, and are those kept safely?"""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.site import paths

from scova.cli.tuning.list_files import read_list
from scova.errors import StorageError, UsageError
from scova.store.lists.words import UserWords, words_in
from scova.text.dictionary import Dictionary, split


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("印度 印度尼西亚 社会 事务 部", "印度尼西亚 社会 事务 部"),
        ("印度 印度尼西亚 社会 事务 部", "印度尼西亞 社會 事務 部"),
        ("研究生 生命", "研究生 命"),
        ("部 门", "政府 的 部门"),
        ("卡拉ok t恤", "唱 卡拉OK 穿 T恤"),
        ("t恤", "shirt 恤"),
        ("ブルー", "ﾌﾞﾙｰ ﾍﾞﾘｰ"),
        ("", "2008年 5月 29日 电 ， 6.2级 地震 5427人 死亡"),
        ("", "1980年代 有 3万人 和 1,500公里"),
        ("", "2008 日本"),
        ("", "用 C++ 和 os.path 写"),
        ("", "データ を 削除 する"),
    ],
)
def test_split(added, expected):
    assert split(expected.replace(" ", ""), Dictionary(added.split())) == expected.split()


def test_user_words_are_found_as_by_a_naive_forward_match():
    chance = random.Random(1)
    for _ in range(500):
        words = ["".join(chance.choices("甲乙丙", k=chance.randrange(2, 5))) for _ in range(5)]
        text = "".join(chance.choices("甲乙丙a，", k=20))
        expected, at = [], 0
        while at < len(text):
            length = max((len(word) for word in words if text.startswith(word, at)), default=0)
            expected += [(at, at + length)] if length else []
            at += length or 1
        assert list(Dictionary(words).find(text)) == expected


def test_splitting_loses_only_white_space():
    chance = random.Random(2)
    for _ in range(2000):
        text = "".join(chance.choices("社会事務年月日人29.a ，ﾌﾞ゙ーの々ß\ufe00\u0301\u00ad𠮷㍿", k=10))
        assert "".join(split(text, Dictionary(["事务", "a社", "ブ人"]))) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("印度尼西亚\n社会\n事务", "utf-8"),
        ("印度尼西亚 3 ns\r\n\r\n社会 5\r\n事务 n\r\n", "utf-8-sig"),
        ("# 词表\r  印度尼西亚\u3000\r社会\t12\r事务 # 备注\r", "utf-16"),
        ("词语\t词频\n印度尼西亚\t3\n社会\t2\n事务\t1", "utf-8"),
        ('word,count\n"印度尼西亚",3\n,\n社会,2\n事务;1\n', "gbk"),
        ("校园用语,\n,\n词语,count\n印度尼西亚,3\n社会,2\n事务,1", "utf-8"),
        ("Campus words\n\n印度尼西亚\n社会\n事务", "utf-8"),
        ("#\n印度尼西亚\n\n社会\n事务", "utf-8"),
        ("印度尼西亚\n\n社会\n\n事务\n\n", "utf-8"),
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    file = tmp_path / "词表 è.txt"
    file.write_bytes(text.encode(encoding))
    assert read_list(file, words_in, "cn") == ["印度尼西亚", "社会", "事务"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        ("", "no entry"),
        ("社会\n事务，印度", "line 2 has more than one word"),
        *[
            (f"{title}\n社会\n事务", "line 1 .* looks like a title")
            for title in ("校园用语\n", "校园词表", "新增：", "【新】", "词语")
        ],
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "list.txt").write_text(content, "utf-8")
    with pytest.raises(UsageError, match=cause):
        read_list(tmp_path / "list.txt", words_in, "cn")


def test_adding_is_all_or_nothing_and_keeps_one_spelling(tmp_path):
    words = UserWords(tmp_path / "new")
    assert words.add("事務", "事务", " 社会 ") == 2
    for bad in ("", "tea", "社 会", "社\x1b会", "社" * 101):
        with pytest.raises(UsageError):
            words.add("印度", bad)
    assert words.list() == ["事務", "社会"]
    assert (words.remove("事务", "印度"), words.list()) == (1, ["社会"])


def test_editors_at_the_same_time_lose_nothing(tmp_path):
    added = [f"词{number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(UserWords(tmp_path).add, added)) == len(added)
    assert sorted(UserWords(tmp_path).list()) == sorted(added)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "damaged"), ('{"version": 1, "entries": [3]}', "damaged"), ('{"version": 2, "entries": []}', "format 2")],
)
def test_an_unreadable_list_is_named_and_left_alone(tmp_path, content, cause):
    (tmp_path / "words.json").write_text(content)
    with pytest.raises(StorageError, match=cause):
        UserWords(tmp_path).add("社会")
    assert (tmp_path / "words.json").read_text() == content


def test_a_word_added_by_another_process_counts_at_once(site):
    site.page("whole.html", "<p>欢迎来到青帆湖")
    site.page("scattered.html", "<p>湖边青山，白帆")
    index = site.crawl()
    assert index.search("青帆湖").total == 2
    assert site.run("words add", "--file", "-", input="青帆湖 3 ns\n").stdout == "Added 1 word\n"
    assert paths(index.search("青帆湖")) == ["/whole.html"]
    index.words.remove("青帆湖")
    assert index.search("青帆湖").total == 2
