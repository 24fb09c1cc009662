// Everything that the page says, in Turkish and English.

const TEXTS = {
  otherLanguage: ["English", "Türkçe"],
  restart: ["Yeni konuşma", "New conversation"],
  welcome: [
    "Verinize kendi sözlerinizle bir soru sorun. Hiçbir soru veriyi değiştiremez.",
    "Ask your data a question in your own words. No question can change the data.",
  ],
  question: ["Sorunuz", "Your question"],
  followUp: ["Devam edin ya da yeni bir soru sorun", "Follow up, or ask something new"],
  ask: ["Sor", "Ask"],
  cancel: ["İptal", "Cancel"],
  token: ["Erişim anahtarı", "Access token"],
  unlock: ["Giriş", "Enter"],
  schema: ["Tablolar", "Tables"],
  filter: ["Tablo ya da sütun ara", "Find a table or column"],
  moreTables: ["{} tablo daha var; aramayı daraltın.", "{} more tables; narrow the search."],

  waiting: ["Sırada", "Waiting"],
  retrieve: ["Tablolar bulunuyor", "Finding tables"],
  translate: ["Soru anlaşılıyor", "Reading the question"],
  generate: ["Sorgu yazılıyor", "Writing the query"],
  run: ["Sorgu çalıştırılıyor", "Running the query"],
  repair: ["Sorgu düzeltiliyor", "Repairing the query"],

  cancelled: ["İptal edildi.", "Cancelled."],
  empty: ["Bu soruya uyan kayıt bulunamadı.", "No record matches this question."],
  declined: ["Bu soru yanıtlanmadı.", "This question was not answered."],
  failed: [
    "Çalışan bir sorgu yazılamadı. Soruyu başka sözlerle sormayı deneyin.",
    "No working query could be written. Try asking in other words.",
  ],
  truncated: [
    "Sonuç çok uzun olduğu için kesildi: yalnızca ilk {} satır var.",
    "The result was too long and was cut: only the first {} rows are here.",
  ],
  doubtful: [
    "Bu yanıt yanlış olabilir. Kullanmadan önce sorunun doğru anlaşıldığını denetleyin.",
    "This answer may be wrong. Before you use it, check that the question was understood.",
  ],
  error: ["Bir sorun çıktı.", "Something went wrong."],
  offline: ["Sunucuya ulaşılamıyor.", "The server cannot be reached."],
  401: ["Erişim anahtarını girin.", "Enter the access token."],
  413: ["Soru ya da sorgu çok uzun.", "The question or query is too long."],
  429: ["Sunucu meşgul; birazdan yeniden sorun.", "The server is busy; ask again in a moment."],

  understood: ["Şöyle anlaşıldı: {}", "Understood as: {}"],
  continued: ["Önceki sorunun devamı sayıldı.", "Taken as a follow-up to the last question."],
  used: ["Bakılan tablolar: {}", "Tables looked at: {}"],
  confidence: ["Güven: {}", "Confidence: {}"],
  model: ["Model: {}", "Model: {}"],
  edited: ["Sizin düzenlediğiniz sorgunun sonucu.", "The result of your edited query."],
  rows: ["Satır: {}", "Rows: {}"],
  more: ["Daha fazla satır", "More rows"],
  result: ["Sonuç", "Result"],
  chart: ["Grafik: {}", "Chart: {}"],
  csv: ["CSV indir", "Download CSV"],
  xlsx: ["Excel indir", "Download Excel"],
  remember: ["Doğru, bunu hatırla", "Right, remember this"],
  remembered: ["Hatırlandı. Geri al", "Remembered. Undo"],
  sql: ["SQL", "SQL"],
  rerun: ["Yeniden çalıştır", "Run again"],
  why: ["Neden bu tablolar?", "Why these tables?"],
  table: ["Tablo", "Table"],
  score: ["Puan", "Score"],
  cluster: ["Küme", "Cluster"],
  role: ["Seçim", "Kept"],
  needed: ["gerekli", "needed"],
  context: ["yedek", "in reserve"],
  joins: ["Bağlantılar", "Joins"],
  values: ["Eşleşen değerler", "Matched values"],
  words: ["Sorudaki söz", "Words"],
  value: ["Kayıtlı değer", "Stored value"],
  column: ["Sütun", "Column"],
};

// The server gives its reasons in English.
const REASONS = {
  "The question asks for a change, and sorgu only reads.":
    "Soru bir değişiklik istiyor; sorgu ise yalnızca okur.",
  "Only a query that reads is allowed; this one would change data, files or settings.":
    "Yalnızca okuyan sorgulara izin var; bu sorgu veriyi, dosyaları ya da ayarları değiştirirdi.",
  "The database does not seem to hold what the question asks about.":
    "Veritabanında bu sorunun yanıtı yok gibi görünüyor.",
  "The question is about the database's structure, and the query did not read it.":
    "Soru veritabanının yapısıyla ilgili; tablolar listesine bakın.",
  "This question's query was remembered.": "Bu sorunun sorgusu daha önce doğru diye işaretlenmişti.",
};

export let language = localStorage.language ?? (navigator.language.startsWith("tr") ? "tr" : "en");

export function switchLanguage() {
  localStorage.language = language = language === "tr" ? "en" : "tr";
}

export function say(key, part = "") {
  return TEXTS[key][language === "tr" ? 0 : 1].replace("{}", () => part);
}

export function reason(english) {
  return (language === "tr" && REASONS[english]) || english;
}
