-- An invented harbour. No row describes a real person or vessel.
CREATE TABLE vessel (
  vessel_id INTEGER PRIMARY KEY, vessel_name TEXT, flag TEXT, length REAL, year_built INTEGER
);
INSERT INTO vessel VALUES
  (1, 'Blue Heron', 'Greece', 82, 1998), (2, 'North Star', 'Norway', 140, 2011),
  (3, 'Poyraz', 'Turkey', 64, 2005), (4, 'Star of Malta', 'Malta', 210, 2016),
  (5, 'Lodos', 'Turkey', 95, 1989), (6, 'Sea Otter', 'Norway', 48, 2020),
  (7, 'Karayel', 'Turkey', 120, 2013);
CREATE TABLE captain (
  captain_id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, salary INTEGER, licence TEXT
);
INSERT INTO captain VALUES
  (1, 'Selim', 'Kaya', 5200, 'ocean'), (2, 'Ingrid', 'Dahl', 7400, 'ocean'),
  (3, 'Nikos', 'Remos', 4100, 'coastal'), (4, 'Defne', 'Aras', 6100, 'ocean'),
  (5, 'Mert', 'Tunalı', 3300, 'river');
CREATE TABLE voyage (
  voyage_id INTEGER PRIMARY KEY,
  vessel_id INTEGER REFERENCES vessel (vessel_id),
  captain_id INTEGER REFERENCES captain (captain_id),
  destination TEXT,
  cargo_weight INTEGER,
  departure_date DATE
);
INSERT INTO voyage VALUES
  (1, 1, 3, 'Mersin', 900, '2023-04-11'), (2, 2, 2, 'Hamburg', 5200, '2023-06-02'),
  (3, 3, 1, 'Mersin', 700, '2023-09-19'), (4, 2, 2, 'Valencia', 4800, '2024-01-07'),
  (5, 4, 4, 'Hamburg', 9100, '2024-02-25'), (6, 3, 1, 'Trabzon', 650, '2024-03-30'),
  (7, 2, 1, 'Mersin', 3900, '2024-05-14'), (8, 7, 4, 'Valencia', 2500, '2024-08-21');
