"""A made-up Chinese sports portal, in several styles of markup, and what the index would keep of a set of pages."""

import random
from collections import defaultdict

from scova.pages.content.classify import classify
from scova.pages.content.templates.layouts import layout_keys
from scova.pages.content.templates.template import MIN_PAGES, SAMPLE_PAGES, learn
from scova.pages.extract import describe
from scova.pages.parse import Markup, parse

STYLES = {
    "classes": """<div class="top"><h2 class="logo"><a href="/">飞鹰体育</a></h2><div class="nav">{menu}</div></div>
        <div class="wrap"><div class="left"><div class="crumbs">{crumbs}</div><h1>{headline}</h1>
        <div class="text">{story}</div></div>
        <div class="right"><h3>热点新闻</h3><ul>{side}</ul></div></div><div class="footer">{footer}</div>""",
    "semantic": """<header><nav>{menu}</nav></header><main><nav>{crumbs}</nav>
        <article><h1>{headline}</h1>{story}</article><aside><h3>热点新闻</h3><ul>{side}</ul></aside></main>
        <footer>{footer}</footer>""",
    "tables": """<table><tr><td>{menu}</td></tr></table><table><tr><td>{crumbs}</td></tr></table>
        <table><tr><td><font size=5><b>{headline}</b></font>{story}</td><td><b>【热点新闻】</b><ul>{side}</ul></td></tr>
        </table><center>{footer}</center>""",
    "bare": """<div>{menu}</div><div><div><ul>{side}</ul></div><div><h1>{headline}</h1>{story}</div></div>
        <div>{footer}</div>""",
    "flat": """{menu}<hr><h1>{headline}</h1>{story}<div><ul>{side}</ul></div><p>{footer}</p>""",
    "inside": """<div>{menu}</div><div><h1>{headline}</h1>{story}<div><h3>热点新闻</h3><ul>{side}</ul></div></div>
        <div>{footer}</div>""",
}
FOOTER = '<a href="/about.html">关于我们</a> ┊ <a href="/jobs.html">招聘信息</a><br>飞鹰体育 版权所有'
_MENU = " ┊ ".join(
    f'<a href="/channel{number}.html">{name}</a>'
    for number, name in enumerate(["首页", "篮球", "姚明", "足球", "网球", "彩票", "视频"])
)
_OTHERS = ["刘翔", "林丹", "李娜", "孙杨", "丁俊晖", "郭晶晶", "邹市明", "易建联"]
_CITIES = ["上海", "北京", "广州", "伦敦", "巴黎", "悉尼", "东京", "成都"]
_DEEDS = ["夺得冠军", "因伤退赛", "恢复训练", "接受专访", "晋级决赛", "刷新纪录", "遗憾告负"]
_SENTENCES = [
    "{city}消息，{name}在昨晚结束的比赛中{deed}，现场{number}名观众起立鼓掌。",
    "赛后{name}表示，过去{number}天的准备十分艰苦，感谢教练和队友一直以来的支持。",
    "据了解，{name}下周将前往{city}，参加为期{number}天的封闭集训。",
    "教练认为，{name}的状态正在回升，不过仍有{number}个技术细节需要改进。",
]


def portal(count, style, paragraphs=(1, 6)):
    """`{path: (player, html)}`. Every menu names 姚明, and most pages' side boxes name 莎娃."""
    rng = random.Random(count)

    def headline(name):
        return f"{name}{rng.choice(_CITIES)}站第{rng.randrange(1, 99)}场{rng.choice(_DEEDS)}"

    def sentence(name):
        facts = {"city": rng.choice(_CITIES), "deed": rng.choice(_DEEDS), "number": rng.randrange(2, 9000)}
        return rng.choice(_SENTENCES).format(name=name, **facts)

    pages = {}
    for number in range(count):
        name = {0: "姚明", 1: "莎娃"}.get(number % 20) or rng.choice(_OTHERS)
        beside = [*rng.sample(_OTHERS, rng.randrange(2, 7)), *["莎娃"] * (number % 7 != 6)]
        rng.shuffle(beside)
        title = headline(name)
        body = STYLES[style].format(
            menu=_MENU,
            crumbs=f'当前位置：<a href="/">首页</a> &gt; <a href="/city.html">{rng.choice(_CITIES)}</a> &gt; 正文',
            headline=title,
            story="".join(f"<p>{sentence(name)}{sentence(name)}</p>" for _ in range(rng.randint(*paragraphs))),
            side="".join(f'<li><a href="/news/{rng.randrange(count)}.html">{headline(it)}</a></li>' for it in beside),
            footer=FOOTER,
        )
        pages[f"/news/{number}.html"] = name, f'<meta charset="utf-8"><title>{title}_飞鹰体育</title><body>{body}'
    return pages


def parsed(htmls):
    return parse([Markup(html) for html in htmls])


def indexed(htmls):
    """An Extraction for each page, with templates learned as the indexer learns them."""
    pages, groups = parsed(htmls), defaultdict(list)
    keys = layout_keys(pages).tolist()
    for key, html in zip(keys, htmls, strict=True):
        groups[key].append(html)
    templates = {key: learn(parsed(group[:SAMPLE_PAGES])) for key, group in groups.items() if len(group) >= MIN_PAGES}
    verdicts = classify(pages, [templates.get(key) for key in keys])
    return [describe(pages, verdicts, page) for page in range(len(pages))]
