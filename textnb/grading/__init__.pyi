from .questions import Question as Question
