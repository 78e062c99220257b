"""Generated cases in other languages: a word problem, and a fact to find in a notice."""

from collections.abc import Iterator

from bakeoff_judge.checks.spec import NumberCheck
from bakeoff_judge.suites.dice import Dice
from bakeoff_judge.suites.tasks import WORKED, Task

# Each has the result a * b - c. The numbers are all from 5 to 19, where Russian and Polish
# nouns keep one form.
PROBLEMS = {
    "de": "Eine Bäckerin backt {a} Bleche mit je {b} Brötchen und verkauft {c} Brötchen. Wie "
    "viele Brötchen bleiben übrig? Nenne am Ende das Ergebnis in Ziffern.",
    "es": "Un cine tiene {a} filas de {b} butacas. Si hay {c} butacas ocupadas, ¿cuántas quedan "
    "libres? Termina con el resultado en cifras.",
    "fr": "Un jardinier plante {a} rangées de {b} salades. Les limaces en mangent {c}. Combien de "
    "salades reste-t-il ? Termine par le résultat en chiffres.",
    "it": "Giulia compra {a} quaderni da {b} euro l'uno e usa un buono sconto di {c} euro sul "
    "totale. Quanti euro paga? Concludi con il risultato in cifre.",
    "pt": "Um livro tem {a} capítulos de {b} páginas cada. O Rui já leu {c} páginas. Quantas "
    "páginas faltam? Termine com o resultado em algarismos.",
    "pl": "W sadzie jest {a} rzędów po {b} drzew. Wycięto {c} drzew. Ile drzew zostało? Na końcu "
    "podaj wynik cyframi.",
    "ru": "В магазин привезли {a} коробок по {b} чашек. Из них {c} чашек оказались разбитыми. "
    "Сколько целых чашек привезли? В конце запиши ответ цифрами.",
    "ja": "みかんが{b}個ずつ入った袋が{a}袋あります。みかんを{c}個食べました。残りは何個ですか。"
    "最後に答えを算用数字で書いてください。",
    "zh": "书架有{a}层，每层放{b}本书。借走{c}本后，书架上还剩多少本书？"
    "请在最后写“答案：”，再用阿拉伯数字写出结果。",
    "ko": "상자 {a}개에 사과가 {b}개씩 들어 있습니다. 사과 {c}개를 먹었다면 남은 사과는 몇 "
    "개입니까? 마지막에 답을 숫자로 쓰세요.",
}
# Each asks for b, the number that replaces a; c belongs to something else.
NOTICES = {
    "de": "Der Zug nach Bonn fährt heute nicht wie geplant von Gleis {a}, sondern von Gleis {b}. "
    "Der Zug nach Ulm fährt von Gleis {c}. Zu welchem Gleis muss ich, um nach Bonn zu fahren? "
    "Antworte nur mit der Zahl.",
    "fr": "Le cours de dessin a lieu en salle {c}. Le cours de chant, d'abord prévu en salle {a}, "
    "est déplacé en salle {b}. Dans quelle salle aller pour chanter ? Réponds seulement par le "
    "numéro.",
    "nl": "Bus {b} rijdt naar het ziekenhuis. Bus {a} deed dat vroeger ook, maar gaat nu naar het "
    "strand, net als bus {c}. Met welke bus kom ik bij het ziekenhuis? Antwoord alleen met het "
    "nummer.",
    "tr": "Toplantı {a} numaralı odada değil, {b} numaralı odada yapılacak. Yemek {c} numaralı "
    "odada verilecek. Toplantı kaç numaralı odada? Yalnızca sayıyı yaz.",
    "ja": "会議は{a}階で行う予定でしたが、{b}階に変更されました。食堂は{c}階です。"
    "会議は何階で行われますか。数字だけで答えてください。",
    "zh": "飞往成都的航班改在{b}号登机口登机，原来的{a}号登机口已关闭。"
    "飞往西安的航班在{c}号登机口。去成都应该到几号登机口？只回答数字。",
}


def tasks() -> Iterator[tuple[str, Task]]:
    for family, texts in (("problem", PROBLEMS), ("notice", NOTICES)):
        for language, text in texts.items():
            name = f"{family}-{language}"
            a, b, c = Dice(name).numbers(3, 5, 19)
            key = a * b - c if texts is PROBLEMS else b
            yield name, Task(text.format(a=a, b=b, c=c), str(key), [NumberCheck(value=key)], WORKED)
