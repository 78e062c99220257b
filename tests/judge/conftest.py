import json
import math
import re

import pytest

from bakeoff_judge.grades import CRITERIA
from bakeoff_judge.rubric import Reply, Token


@pytest.fixture
def verdict():
    """A judge's reply. `odds` gives, by criterion, the chance of each token in the mark's place."""

    def verdict(mark=4, odds=None, **fields):
        text = json.dumps(dict.fromkeys(CRITERIA, mark) | {"reason": "Step 2 is off."} | fields)
        if odds is None:
            return Reply(text=text)
        tokens, criterion = [], None
        for piece in re.findall(r" ?\d|[a-z]+|.", text):
            criterion = piece if piece in CRITERIA else criterion
            chances = odds.get(criterion, {piece: 1}) if piece.strip().isdigit() else {piece: 1}
            logprobs = {token: math.log(chance) for token, chance in chances.items()}
            tokens.append(Token(token=piece, alternatives=logprobs))
        return Reply(text=text, tokens=tuple(tokens))

    return verdict
