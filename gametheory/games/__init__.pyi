from . import planetwars as planetwars
