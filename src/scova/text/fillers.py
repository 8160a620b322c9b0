"""Which words of a query ask or only join others, and so say nothing of the answer?

A word that often names a thing is left out, however common: `all`, `not`, `up`, `may`, `new`.
"""

from functools import cache

from scova.text.fold import fold_text
from scova.text.tokens import split_tokens

_ASKING = {
    "en": "how what when where which who whom whose why whats",
    "it": "che chi come cosa dove perché qual quale quali quando quanta quante quanti quanto",
    "fr": "combien comment où pourquoi quand quel quelle quelles quels qui quoi que",
    "es": "cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde qué quién quiénes",
    "pt": "como onde porque quais qual quando quanta quantas quanto quantos que quem",
    "de": "wann warum was welche welchem welchen welcher welches wem wen wer weshalb wie wieso wieviel wo woher wohin",
    "nl": "hoe hoeveel waar waarom wanneer wat welk welke wie",
    "ca": "com on perquè qual quan quant quants què qui quin quina",
    "ro": "care ce cine cum când cât câte câți unde",
    "sv": "hur när vad var varför vem vilka vilken vilket",
    "da": "hvad hvem hvilke hvilken hvilket hvor hvordan hvorfor hvornår",
    "no": "hva hvem hvilke hvilken hvilket hvor hvordan hvorfor når",
    "fi": "koska kuinka kuka miksi mikä milloin missä mistä miten mitä",
    "hu": "hogyan hol ki melyik mennyi mi miért mikor milyen mit",
    "pl": "co czy dlaczego gdzie ile jak jaka jaki jakie kiedy kto która które który",
    "cs": "co jak jaká jaké jaký kde kdo kdy kolik proč která které který",
    "ru": "где зачем как какая какие какое какой когда кто куда почему сколько чем что",
    "uk": "де коли куди скільки хто чому що як яка який які",
    "el": "γιατί ποια ποιο ποιος πόσο πότε πού πώς τι",
    "tr": "hangi hangisi kaç kim nasıl ne neden nedir nerede nereden niçin",
    "id": "apa apakah bagaimana berapa dimana kapan mana mengapa siapa",
    "ar": "أين كم كيف لماذا ما ماذا متى هل",
    "hi": "कब कहाँ कहां कितना कितनी कितने कैसे कौन क्या क्यों",
    "ko": "무엇 뭐 어디 어디서 어디에서 어떻게 언제 얼마 왜 누가 무엇을 무엇인가요 뭐예요 어디에 어떤 얼마인가요",
    "zh": "什么 为什么 哪 哪个 哪些 哪里 哪儿 哪一 多少 如何 怎么 怎样 怎么样 怎么办 谁 何 吗 呢 请问",
    "ja": "どう どうやって どこ どの どれ なぜ いつ 何 誰 いくら",
    "sk": "ako aká aké aký čo kde kedy koľko kto ktorá ktoré ktorý prečo",
    "sl": "kaj kako kakšen katera kateri kdaj kdo kje koliko zakaj",
    "hr": "gdje kada kako koja koje koji koliko što tko zašto",
    "sr": "gde kada kako koja koje koji koliko šta zašto где када како која које који колико шта зашто",
    "bg": "защо как какви какво какъв кога кой колко коя къде",
    "et": "kas kes kuidas kus kust miks millal milline mis mida",
    "lt": "kada kaip kas kiek kodėl koks kokia kur",
    "lv": "cik kad kā kāds kāpēc kas kur",
    "fa": "آیا چرا چطور چگونه چه چیست کجا کجاست کدام",
    "he": "איך איפה איזה האם היכן כיצד כמה למה מדוע מה מי מתי",
    "th": "อะไร อย่างไร ยังไง ที่ไหน เมื่อไร เมื่อไหร่ ทำไม เท่าไร เท่าไหร่ ใคร ไหม",
}
_JOINING = {
    "en": "a about am an and any anybody anyone anything anywhere are as at be been being but by can could did do"
    " does doing for from had has have having i if in into is it its just me much my myself of on or our ours"
    " please shall should so some somebody someone something somewhere than that the their them then there"
    " these they this those to us was we were will with would you your yours i'm i'd i've im don't dont"
    " doesn't doesnt can't cant isn't isnt won't wont didn't it's want wanted need needs looking trying"
    " wondering",
    "it": "a ad agli ai al alla alle allo ci con cui da dagli dai dal dalla dalle degli dei del della delle dello"
    " devo di e ed faccio fa favore gli ha hanno ho i il in io la le lo ma mi mia mie miei mio ne negli nei"
    " nel nella nelle o per posso possiamo può puoi qualcuno questa queste questi questo se si sono su sugli"
    " sui sul sulla sulle tra fra trovo un una uno voglio vorrei",
    "fr": "à ai au aux avec ce ces cet cette dans de des dois du elle en est et faut il ils je la le les ma me mes"
    " moi mon nos notre nous on ou par peut peux pour puis sa se ses si son sont suis sur un une veux vos"
    " votre voudrais vous y est-ce puis-je dois-je peut-on faut-il a-t-il",
    "es": "a al con de debo del el en es esta estas este estos está están favor ha hago hay la las le lo los me mi"
    " mis necesito o para por puede puedo quiero se si son su sus tengo un una unas unos y yo",
    "pt": "a ao aos as com da das de devo do dos e em essa esse esta este eu faço favor há me meu meus minha minhas"
    " na nas no nos o os ou para pela pelo pode por posso preciso quero se seu sua são tenho um uma",
    "de": "aber am an auf aus bei beim bin bitte brauche da darf das dass dem den der des die diese dieser dieses"
    " ein eine einem einen einer eines es finde für gibt habe haben hat ich ihr ihre im in ist kann können man"
    " mein meine meinem meinen meiner mich mir mit möchte muss oder sich sie sind soll um und uns unser unsere"
    " viel vom von wenn werden will wir wird zu zum zur",
    "nl": "aan als ben bij dat de deze die dit een en er graag heb heeft het ik in is je kan kun kunnen mag me met"
    " mij mijn moet naar of om op te u uw van vind voor we wij wil wordt zijn",
    "ca": "a al als amb de del dels el els en es és i jo la les meu meva o per puc un una vull",
    "ro": "a al ai am cu de din este eu în la mea meu o pe pentru pot să sau se și sunt un vreau",
    "sv": "att av de den det du eller en ett för har i jag kan man med mig min mina mitt och om på ska som till vi"
    " vill är",
    "da": "af at de den der det du eller en er et for har i jeg kan man med mig min mit og om på skal som til vi vil",
    "no": "av de den det du eller en er et for har i jeg kan man med meg min mitt og om på skal som til vi vil å",
    "fi": "ja minun minä on onko ovat se tai voiko voin voinko että",
    "hu": "a az egy én és hogy is kell lehet tudok tudom vagy van",
    "pl": "a aby chcę dla do i ja jest lub mi mogę moja moje mój można na o od oraz po się są to w z ze że",
    "cs": "a chci do i je jsem jsou k lze mám mi mohu moje můj můžu na nebo o od po pro s se si to u v ve z ze že",
    "ru": "а бы в во для до если есть и из или к ли мне меня мои мой моя моё мою могу можно мы на надо нужно о об"
    " от по пожалуйста при с со у хочу чтобы это я",
    "uk": "а або в від для до з за і й мені мій моя можна можу на по про та треба у хочу це чи щоб я",
    "el": "από για είναι ένα η θέλω και με μια μου μπορώ να ο οι σε στη στην στο τα τη την της το τον του των",
    "tr": "ben benim bir bu da de için ile istiyorum lütfen mi mu var ve veya",
    "id": "ada adalah atau bisa cara dan dari dengan di ingin ini itu ke pada saya untuk yang",
    "ar": "أريد أن أنا أو إلى على عن في مع من هذا هذه هو هي و يمكن يمكنني",
    "hi": "एक और का की के को पर मुझे में मेरा मेरी मेरे मैं या से है हैं हूँ",
    "ko": "나는 내 수 있나요 저는 제 좀 하나요 합니까 해야 해요 되나요 있습니까 있어요 싶어요 알려주세요",
    "zh": "的 了 我 我们 我要 我想 是 可以 能 要 想 把 在 应该",
    "ja": "か が です ですか で に の は ます ますか を 私 たい",
    "sk": "a alebo chcem do i ja je k mám mi môj moje môžem na o od po pre s sa si som sú to v vo z zo že",
    "sl": "ali bi da do in iz je k lahko mi moj moja na o od po pri s se sem so v z za želim",
    "hr": "a da do i ili iz ja je li mi mogu moj moja na o od po s sa se su trebam u za želim",
    "sr": "da do i ili iz je li mogu na od sa se su u za да до и или из је ли могу на од са се су у за",
    "bg": "в във да до е за и или искам ли ми мога може моят на от по с са се със",
    "et": "et ja ma mina minu on saab saan see soovin või",
    "lt": "ar aš galima galiu į ir iš man mano noriu su yra",
    "lv": "ar es ir man mans no par un uz vai var varu",
    "fa": "از است این با برای به در را رو که من میتوانم میخواهم می‌توانم می‌خواهم و یا یک کنم",
    "he": "אני אפשר או את אל זה יכול לי עם על של שלי רוצה",
    "th": "ของ และ หรือ ที่ ใน จะ ได้ การ ฉัน ผม ครับ ค่ะ คะ",
}

# Ways to open a question that hold a word which elsewhere says something, as `find` does.
_OPENINGS = {
    "en": "where can i find, where do i find, where can we find, where to find, where can i get, where can i read,"
    " where can i learn, tell me, show me, help me, help with, explain to me, is there a way, the best way,"
    " is it possible, information about, information on, info on, info about, like to know, want to know, need to know,"
    " want to find, need help, do you know, would like, i'd like, more about, learn about, best way to, is meant by",
    "it": "dove posso trovare, dove si trova, dove si trovano, è possibile, informazioni su, vorrei sapere",
    "fr": "où trouver, où puis-je trouver, où se trouve, est-il possible, comment faire, je cherche, informations sur",
    "es": "dónde puedo encontrar, dónde encuentro, es posible, información sobre, quiero saber, estoy buscando",
    "pt": "onde posso encontrar, onde encontro, é possível, informações sobre, quero saber",
    "de": "ist es möglich, ich suche, informationen zu, informationen über, möchte wissen",
    "nl": "is het mogelijk, ik zoek, ik ben op zoek naar, informatie over, waar kan ik vinden",
    "ca": "on puc trobar, és possible, informació sobre, vull saber",
    "ro": "unde găsesc, unde pot găsi, este posibil, informații despre, aș vrea să",
    "sv": "var hittar jag, är det möjligt, går det att, jag letar efter, information om, hur gör jag, hur gör man",
    "da": "hvor finder jeg, er det muligt, jeg leder efter, information om",
    "no": "hvor finner jeg, er det mulig, jeg leter etter, informasjon om",
    "fi": "mistä löydän, mistä löytyy, onko mahdollista",
    "hu": "hol találom, hol található, hol találok",
    "pl": "gdzie znajdę, gdzie mogę znaleźć, gdzie znaleźć, w jaki sposób, czy da się, informacje o",
    "cs": "kde najdu, kde mohu najít, je možné, jakým způsobem, informace o",
    "sk": "kde nájdem, je možné, akým spôsobom, informácie o",
    "ru": "где найти, где можно найти, где находится, каким образом, что такое, подскажите как, информация о",
    "uk": "де знайти, де можна знайти, яким чином, що таке, інформація про",
    "el": "πού μπορώ να βρω, πού θα βρω, είναι δυνατόν, πληροφορίες για",
    "tr": "nerede bulabilirim, nasıl yapabilirim",
    "id": "di mana, informasi tentang, saya mencari",
    "ar": "أين أجد, أين يمكنني أن أجد, هل يمكن, معلومات عن, أبحث عن",
    "he": "איפה אפשר למצוא, מידע על, אני מחפש",
    # Without its tones, a single Vietnamese word is too many others to be a filler.
    "vi": "làm thế nào để, làm sao để, làm cách nào để, tôi muốn, tôi có thể, thông tin về, tại sao",
}

# Words are known by their folded tokens, so `don't` is ("don", "t").
Tokens = tuple[str, ...]


@cache
def asking_words(language: str) -> frozenset[Tokens]:
    return _tokens_of(_ASKING.get(language, "").split())


@cache
def fillers(language: str) -> frozenset[Tokens]:
    """The words that ask are among them."""
    return asking_words(language) | _tokens_of(_JOINING.get(language, "").split())


@cache
def openings(language: str) -> frozenset[Tokens]:
    return _tokens_of(_OPENINGS[language].split(",") if language in _OPENINGS else [])


def _tokens_of(texts: list[str]) -> frozenset[Tokens]:
    return frozenset(tuple(split_tokens(fold_text(text))) for text in texts)
