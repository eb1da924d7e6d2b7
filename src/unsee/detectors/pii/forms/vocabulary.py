"""The labels that forms print. Case, accents and spaces do not count.

Each list runs through English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, the
Nordic and a few other European languages, and then Chinese and Japanese.
"""


def _listed(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


NAMES = _listed("""
    surname, surnames, family name, last name, first name, first names, given name, given names,
    forename, forenames, middle name, middle names, full name, maiden name, legal name,
    name at birth, passenger, passenger name, name of passenger, traveller, traveler,
    traveller name, traveler name, patient name, patient's name, name of patient, member name,
    insured name, insured's name, name of insured, customer name, employee name, student name,
    guest name, applicant name, account holder, account holder name, policy holder,
    father's name, mother's name, spouse's name, print name, printed name, contact name,
    recipient name, also known as, pay to the order of, order of, nachname, familienname,
    vorname, vornamen, geburtsname, name vorname, fluggast, passagier, kontoinhaber,
    versicherungsnehmer, name des versicherten, prénom, prénoms, nom de famille,
    nom de naissance, nom d'usage, nom et prénom, nom complet, nom du client, passager,
    nom du passager, apellido, apellidos, primer apellido, segundo apellido, nombres,
    nombre completo, nombre y apellidos, pasajero, cognome, nome e cognome, passeggero,
    intestatario, sobrenome, apelido, apelidos, nome completo, nomes próprios, passageiro,
    achternaam, voornaam, voornamen, nazwisko, imię, imiona, imię i nazwisko, pasażer,
    efternamn, förnamn, efternavn, etternavn, fornavn, sukunimi, etunimi, etunimet, příjmení,
    jméno, priezvisko, prenume, vezetéknév, utónév, soyadı, 姓名, 姓, 氏名, お名前, 名前,
    ふりがな, フリガナ, 旅客姓名, 收件人, 寄件人, 收货人, 联系人, 聯絡人, 持卡人, 户名, 戶名,
    患者姓名, 别名, 別名, 名義, 名義人, 口座名義, 宛名""")
MAYBE_NAMES = _listed("""
    name, names, your name, middle, first, last, member, patient, customer, client, guest,
    employee, student, applicant, insured, subscriber, holder, owner, tenant, payee,
    beneficiary, recipient, sender, consignee, cashier, driver, attn, bill to, ship to, sold to,
    pay, account name, ln, fn, namen, kunde, empfänger, absender, inhaber, versicherter, nom,
    noms, titulaire, destinataire, expéditeur, assuré, nombre, titular, cliente, paciente,
    destinatario, remitente, nome, titolare, paziente, naam, namn, navn, nimi, nume, név, adı,
    名, 旅客, 乘客, 患者""")
"""These also head files, products and firms, so what follows must look like a name."""

BIRTHS = _listed("""
    date of birth, birth date, birthday, dob, born, born on, of birth, year of birth,
    geburtsdatum, geburtstag, geb, geb am, geb datum, geboren, geboren am, geburtsort datum,
    date de naissance, né le, née le, né e le, naissance, fecha de nacimiento, nacimiento,
    fecha nac, f nac, nacido el, nacida el, data di nascita, nascita, nato il, nata il,
    data de nascimento, nascimento, geboortedatum, geboren op, data urodzenia, födelsedatum,
    fødselsdato, syntymäaika, datum narození, dátum narodenia, data nașterii, születési idő,
    date and place of birth, place and date of birth, geburtsdatum und ort,
    date et lieu de naissance, fecha y lugar de nacimiento, lugar y fecha de nacimiento, nato a,
    nata a, luogo e data di nascita,
    doğum tarihi, 出生日期, 出生年月日, 出生年月, 出生, 生日, 生年月日, 誕生日""")
ADDRESSES = _listed("""
    address, home address, street address, mailing address, postal address, billing address,
    shipping address, delivery address, street, residence, zip, zip code, postcode, postal code,
    adresse, anschrift, straße, wohnort, plz, domicile, code postal, dirección, domicilio,
    código postal, indirizzo, residenza, indirizzo di residenza, endereço, morada, adres,
    adress, osoite, adresa, 地址, 住址, 收货地址, 收件地址, 住所, 現住所, ご住所, 本籍, 邮编,
    郵便番号""")
SIGNATURES = _listed("""
    signature, signatures, signed, sign here, please sign above, authorised signatory,
    authorized signatory, authorised signature, authorized signature, holder's signature,
    customer signature, patient signature, employee signature, applicant's signature,
    your signature, unterschrift, firma, firmado, assinatura, handtekening, podpis, underskrift,
    namnteckning, allekirjoitus, semnătura, aláírás, imza, 签名, 簽名, 签字, 簽章, 署名, 自署,
    サイン""")

NUMBERED = _listed("""
    document, doc, passport, licence, license, lic, driver, driver's license, driving licence,
    dl, id, identity, identification, identity card, personal, national, national insurance,
    insurance, patient, medical record, record, chart, hospital, policy, member, membership,
    subscriber, insured, group, claim, account, acct, acc, a/c, customer, client, contract,
    meter, routing, transit, booking, reservation, confirmation, ticket, e-ticket,
    frequent flyer, ff, loyalty, tracking, parcel, shipment, consignment, waybill, meeting,
    webinar, conference, employee, staff, student, permit, visa, card, tax, taxpayer, voter,
    personal id, dokument, dokumenten, pass, reisepass, ersatz, ausweis, personalausweis,
    führerschein, patienten, versicherten, versicherungs, versicherungsschein, policen,
    mitglieds, konto, kunden, vertrags, zähler, buchungs, reservierungs, vielflieger, sendungs,
    paket, steuer, matrikel, besprechungs, karten, abrechnungs, passeport, permis, carte,
    police, contrat, assuré, adhérent, compte, réservation, billet, suivi, colis, réunion,
    dossier, sécurité sociale, documento, pasaporte, licencia, identidad, soporte, paciente,
    historia, póliza, afiliado, socio, cuenta, cliente, contrato, reserva, billete, boleto,
    viajero frecuente, seguimiento, envío, passaporto, patente, paziente, polizza, conto,
    prenotazione, biglietto, spedizione, riunione, tessera, passaporte, apólice, conta, bilhete,
    rastreio, rastreamento, reunião, utente, paspoort, rijbewijs, polis, rekening, klant,
    boekings, reserverings, zendings, persoons, vergadering, dokumentu, paszportu, dowodu,
    polisy, konta, rachunku, klienta, pacjenta, rezerwacji, biletu, przesyłki, person, kort,
    kund, kunde, boknings, pasu, dokladu, permis de conduire, historia clínica, skymiles,
    enrolment, enrollment, mileageplus, aadvantage, flying blue, executive club""")
"""What a personal number is the number of. It is a label with one of `NUMBER` before or after."""
NUMBER = _listed("""
    number, no, num, nr, #, id, ref, reference, code, nummer, n°, nº, numéro, número, numer,
    codice, código, číslo, référence, referenz""")
OF = _listed(", de, du, d', del, di, do, da, de la, della")
IDENTIFIERS = _listed("""
    pnr, record locator, locator, frequent flyer, frequent flier, frequent traveller, fqtv, ffp,
    e-ticket, etkt, tkt, mrn, nhc, dln, routing, aba, aba routing, sort code, bsb, tracking,
    trk, usps tracking, awb, passcode, access code, meeting passcode, meeting password, booking,
    account, acct, meter, passport, confirmation, policy, kenncode, zugangscode, blz, bankleitzahl,
    identcode, leitcode, code secret, code d'accès, compte, compte de facturation,
    compte commercial, point de livraison, localizador, código de acceso, cuenta, cups,
    track and trace, track trace, toegangscode, 证件号, 证件号码, 證件號碼, 身份证号,
    身份证号码, 身份号码, 統一編號, 护照号, 护照号码, 護照號碼, 驾驶证号, 证号, 档案编号,
    病历号, 病案号, 住院号, 门诊号, 保单号, 保单号码, 账号, 帐号, 帳號, 账户, 客户号, 会员号,
    会员卡号, 常旅客号, 常旅客卡号, 票号, 客票号, 订座编号, 预订号, 预订编号, 运单号, 快递单号,
    会议号, 会议 id, 会议密码, 入会密码, 旅券番号, パスポート番号, 免許証番号, 免許番号,
    個人番号, 患者番号, 患者 id, 診察券番号, 証券番号, 被保険者番号, 保険証番号, 口座番号,
    お客様番号, 会員番号, 予約番号, 確認番号, 航空券番号, 追跡番号, 伝票番号, お問い合わせ番号,
    ミーティング id, パスコード""")

OTHERS = _listed("""
    sex, gender, age, nationality, place of birth, date of issue, date of expiry, issue date,
    expiry, expires, exp, iss, authority, type, code, height, eyes, class, date, time, flight,
    gate, seat, zone, terminal, boarding, from, to, depart, departure, arrival, status, phone,
    tel, telephone, mobile, fax, email, e-mail, email address, ip address, mac address,
    web address, server address, city, state, country, title, company, occupation, relationship,
    marital status, amount, total, tax, steuer, balance, description, size, price, notes, comments,
    user name, file name, host name, company name, product name, password, submit, cancel, save,
    next, continue, back, search, optional, required, information, details, copy, receipt,
    prefix, suffix, initial, order number, order no, invoice number, invoice no, geschlecht,
    staatsangehörigkeit, geburtsort, gültig bis, datum, ort, flug, sitz, telefon, sexe,
    nationalité, lieu de naissance, taille, vol, siège, porte, ville, sexo, nacionalidad,
    lugar de nacimiento, validez, fecha, vuelo, asiento, puerta, sesso, cittadinanza, data,
    volo, posto, geslacht, nationaliteit, 性别, 性別, 民族, 国籍, 國籍, 出生地, 年龄, 年齢,
    电话, 電話, 電話番号, 手机, 日期, 航班, 航班号, 座位, 座位号, 登机口, 目的地, 名称, 名稱,
    品名, 件名, 会社名, 商品名, 用户名, 便名""")
"""Labels of what is not personal, or is found in other ways. None is taken for a value."""

IDENTITY_DOCUMENTS = _listed("""
    passport, identity card, id card, identification card, driver license, driver's license,
    driver licence, driver's licence, driving licence, residence permit, permanent resident,
    reisepass, personalausweis, führerschein, aufenthaltstitel, identitätskarte, passeport,
    carte nationale d'identité, carte d'identité, permis de conduire, titre de séjour,
    pasaporte, documento nacional de identidad, permiso de conducción, licencia de conducir,
    passaporto, carta d'identità, carta di identità, patente di guida, passaporte,
    cartão de cidadão, carta de condução, paspoort, identiteitskaart, rijbewijs, paszport,
    dowód osobisty, prawo jazdy, identitetskort, körkort, občanský průkaz, cestovní pas,
    health insurance card, gesundheitskarte, krankenversicherungskarte, carte d'assurance maladie,
    carte européenne d'assurance, tarjeta sanitaria, tessera sanitaria, 护照,
    護照, 居民身份证, 公民身份号码, 驾驶证, 旅券, 運転免許証, 在留カード, 個人番号カード""")
